#pragma once

// The whole frame in FP64 on the CPU. It shares no code with the kernels, and is written to be
// read.

#include <glm/common.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "explosion/reference/poisson.hpp"
#include "explosion/scene/setup.hpp"

namespace pyro::explosion::reference {

using Vec4 = glm::dvec4;

// The channels of the scalars.
enum Channel { fuel, oxygen, temperature, density };

// The decisions of a frame at which rounding may tip a value to either side of a threshold.
enum class Tie {
  fuelLimiter,
  oxygenLimiter,
  temperatureLimiter,
  densityLimiter,
  velocityLimiter,
  ignition,
  levelBorder,
  grazingHit,
  grazingMiss
};

// Makes decisions that are close go the other way, to find what else a right kernel may compute.
struct Ties {
  double margin = 0;  // what counts as close, relative to a field's largest value
  std::vector<Tie> tipped{};

  bool tips(Tie tie) const { return std::ranges::count(tipped, tie) > 0; }
};

inline Vec3 metresOf(const Setup& setup, Cell cell) {
  return (Vec3(cell) + 0.5) * setup.scene.cellSize(setup.grid);
}

Mask solidsOf(const Setup& setup, double time);

// The velocity, the solids and the pressure have the grid of `flow`. With an adaptive velocity, all
// but the solids are stacks of levels; see LevelShape.
struct State {
  // The scene's initial state.
  explicit State(const Setup& chosen);

  double cellSize() const { return setup.scene.cellSize(setup.grid); }
  double time() const { return step * setup.scene.dt; }
  Vec3 metres(Cell cell) const { return metresOf(setup, cell); }
  Poisson equation() const { return {solid, setup.scene.walls, !setup.scene.obstacles.empty()}; }

  // By the name of the device's field, with unused channels 0.
  Volume<Vec4> field(std::string_view name) const;
  void setField(std::string_view name, const Volume<Vec4>& values);

  Setup setup;
  Setup flow = setup.ofVelocity();
  LevelShape levelShape = setup.levelShape();
  int step = 0;  // the one being computed, or just finished
  int iterations = setup.settings.fixedIterations();
  Ties ties;
  Mask solid;
  Volume<Vec3> velocity;
  Volume<Vec4> scalars;
  Volume<Vec4> faceVelocity;  // laid out as in kernels/lib/staggered.glsl
  Volume<Vec3> predictedFaces;
  Scalar gas;
  Volume<Vec4> solidContents;
  Volume<Vec3> predictedVelocity;
  Volume<Vec4> predictedScalars;
  Scalar burn;
  Scalar carriedBurn;
  Volume<Vec4> curl;  // vorticity times cell size, and its magnitude
  Scalar rhs;
  Scalar pressure;
  // These three are for an adaptive velocity. It lies in the blocks of the last step until it is
  // advected.
  Scalar keptPressure;
  Mask velocityBlocks;
  Mask levelBlocks;
  Scalar shadow;
  Scalar smokeMap;
  Volume<Vec4> lamps;     // see kernels/render/gather_glow.comp
  Volume<Vec4> radiance;  // a plane of pixels: linear RGB, and transmittance
  // The fields that have no member above.
  std::map<std::string, Volume<Vec4>, std::less<>> others;
};

template <class T>
const T& clamped(const Volume<T>& field, Cell cell) {
  return field[glm::clamp(cell, Cell(0), field.grid - 1)];
}

// Clamped to the edge, at a position in cells. The field has a `grid`, and a value for each cell.
template <class T, class Field>
T trilinear(const Field& field, Vec3 position) {
  const Vec3 corner = glm::floor(position - 0.5);
  const Vec3 past = position - 0.5 - corner;
  const std::array weights{1.0 - past, 1.0 - glm::abs(past - 1.0)};
  const std::array cells{glm::clamp(Cell(corner), Cell(0), field.grid - 1),
                         glm::clamp(Cell(corner) + 1, Cell(0), field.grid - 1)};
  T sum(0);
  for (size_t z = 0; z < 2; ++z) {
    for (size_t y = 0; y < 2; ++y) {
      for (size_t x = 0; x < 2; ++x)
        sum += weights[x].x * weights[y].y * weights[z].z *
               field[Cell(cells[x].x, cells[y].y, cells[z].z)];
    }
  }
  return sum;
}

template <class T>
T sample(const Volume<T>& field, Vec3 position) {
  return trilinear<T>(field, position);
}

// A field of the velocity's grid, at the centre of a cell of the scalars.
template <class T>
T sampleCoarse(const Volume<T>& field, const Setup& setup, Cell cell) {
  return sample(field, (Vec3(cell) + 0.5) / static_cast<double>(setup.settings.gridRatio()));
}

// From as many floats a cell as there are, with the other channels 0.
Volume<Vec4> texelsOf(const std::vector<float>& floats, Grid size);

inline Vec4 scalarsOf(const Air& air) {
  return {air.fuel, air.oxygen, air.temperature, air.density};
}

// Four values from -1 to 1 for a point of the lattice of the noise.
Vec4 latticeValues(Cell point, int seed);

// To one of the two FP16 numbers around each value, as a pass with this seed stores it in this
// cell.
Vec4 roundedAtRandom(Vec4 values, Cell cell, uint32_t seed);

// The largest magnitude of each channel.
template <class T>
T largestOf(const Volume<T>& field) {
  T largest(0);
  for (const T& value : field.values) largest = glm::max(largest, glm::abs(value));
  return largest;
}

}  // namespace pyro::explosion::reference
