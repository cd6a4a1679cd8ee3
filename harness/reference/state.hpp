#pragma once

// The whole frame in FP64 on the CPU. It shares no code with the kernels, and is written to be
// read.

#include <glm/common.hpp>
#include <glm/vec4.hpp>

#include <string_view>

#include "reference/poisson.hpp"
#include "scenario/scenario.hpp"

namespace pyro::reference {

using Vec4 = glm::dvec4;

// The channels of the scalars.
enum Channel { fuel, oxygen, temperature, density };

struct State {
  // The scene's initial state.
  explicit State(const Setup& chosen);

  double cellSize() const { return setup.scene.cellSize(setup.grid); }
  double time() const { return step * setup.scene.dt; }
  Vec3 metres(Cell cell) const { return (Vec3(cell) + 0.5) * cellSize(); }
  Poisson equation() const { return {solid, setup.scene.walls, !setup.scene.obstacles.empty()}; }

  Setup setup;
  int step = 0;  // the one being computed, or just finished
  int iterations = setup.settings.fixedIterations();
  Mask solid;
  Volume<Vec3> velocity;
  Volume<Vec4> scalars;
  Volume<Vec3> predictedVelocity;
  Volume<Vec4> predictedScalars;
  Scalar burn;
  Volume<Vec4> curl;  // vorticity times cell size, and its magnitude
  Scalar rhs;
  Scalar pressure;
  Scalar shadow;
  Volume<Vec4> radiance;  // a plane of pixels: linear RGB, and transmittance
};

// Does the work of the basic pass of this name.
void apply(State& state, std::string_view operation);

void step(State& state);

template <class T>
const T& clamped(const Volume<T>& field, Cell cell) {
  return field[glm::clamp(cell, Cell(0), field.grid - 1)];
}

// Trilinear and clamped to the edge, at a position in cells.
template <class T>
T sample(const Volume<T>& field, Vec3 position) {
  const Vec3 corner = glm::floor(position - 0.5);
  T sum(0);
  forEachCell(Grid(2), [&](Cell offset) {
    const Vec3 weight = 1.0 - glm::abs(position - 0.5 - corner - Vec3(offset));
    sum += weight.x * weight.y * weight.z * clamped(field, Cell(corner) + offset);
  });
  return sum;
}

// The operations of the picture.
void extractSoot(State& state);
void marchShadow(State& state);
void blurShadow(State& state, int axis);
void marchRays(State& state);

}  // namespace pyro::reference
