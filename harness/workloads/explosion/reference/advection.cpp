#include <glm/ext/vector_double1.hpp>

#include <algorithm>

#include "explosion/reference/levels.hpp"
#include "explosion/reference/operations.hpp"

namespace pyro::explosion::reference {
namespace {

// How far the fluid moves in a step, in cells, from each centre of a grid or from each of its faces
// across one axis.
struct Shifts : Volume<Vec3> {
  Vec3 inset{0.5};  // of the first from the grid's corner

  Vec3 positionOf(Cell index) const { return Vec3(index) + inset; }
  Grid cells() const { return grid - Grid(1.0 - 2.0 * inset); }
};

Shifts shiftsOfVelocity(const State& state) {
  const Scene& scene = state.flow.scene;
  return {Volume<Vec3>::from(state.flow.grid, [&](Cell cell) {
    return state.velocity[cell] * scene.dt / scene.cellSize(state.flow.grid);
  })};
}

Shifts shiftsOf(const Layer<Vec3>& velocity) {
  const Scene& scene = velocity.state.flow.scene;
  return {Volume<Vec3>::from(velocity.grid, [&](Cell cell) {
    return velocity[cell] * scene.dt / scene.cellSize(velocity.grid);
  })};
}

// At the centre of a cell of the scalars.
Vec3 flowAt(const State& state, Cell cell) {
  const Settings& settings = state.setup.settings;
  if (!settings.isAdaptive()) return sampleCoarse(state.velocity, state.setup, cell);
  if (settings.gridRatio() == 1) return velocityOn(state, 0)[cell];
  return sample(velocityOn(state, 0), (Vec3(cell) + 0.5) / (1.0 * settings.gridRatio()));
}

// The least and the greatest of the eight values from `first` on.
template <class T, class Field>
std::pair<T, T> rangeFrom(const Field& field, Cell first) {
  const auto at = [&](Cell cell) { return field[glm::clamp(cell, Cell(0), field.grid - 1)]; };
  std::pair<T, T> range(at(first), at(first));
  forEachCell(Grid(2), [&](Cell offset) {
    range = {glm::min(range.first, at(first + offset)), glm::max(range.second, at(first + offset))};
  });
  return range;
}

template <class T>
std::pair<T, T> sourceRange(const Volume<T>& field, Cell first) {
  return rangeFrom<T>(field, first);
}

// On the first level that holds the first cell.
template <class T>
std::pair<T, T> sourceRange(const Layer<T>& layer, Cell first) {
  return layer.holds(glm::clamp(first, Cell(0), layer.grid - 1))
             ? rangeFrom<T>(layer, first)
             : sourceRange(layer.coarser(), first >> 1);
}

// One component of a staggered field, without the texels that only repeat it.
template <class T>
Volume<glm::dvec1> facesAcross(const State& state, const Volume<T>& texels, int axis) {
  return Volume<glm::dvec1>::from(neighbourAcross(state.flow.grid, 2 * axis + 1),
                                  [&](Cell face) { return texels[face][axis]; });
}

template <class T>
void setFacesAcross(const State& state, const Volume<glm::dvec1>& faces, int axis,
                    Volume<T>& texels) {
  forEachCell(texels.grid,
              [&](Cell texel) { texels[texel][axis] = faces[faceOfTexel(state, texel, axis)].x; });
}

Shifts shiftsOfFaces(const State& state, int axis) {
  const Scene& scene = state.flow.scene;
  return {Volume<Vec3>::from(neighbourAcross(state.flow.grid, 2 * axis + 1),
                             [&](Cell face) {
                               Vec3 velocity = sample(state.velocity, positionOfFace(face, axis));
                               velocity[axis] = state.faceVelocity[face][axis];
                               return velocity * scene.dt / scene.cellSize(state.flow.grid);
                             }),
          positionOfFace(Cell(0), axis)};
}

// How far a position lies outside a face, in cells. Negative inside.
double depthBeyond(Grid grid, Vec3 position, int face) {
  const int axis = face / 2;
  return face % 2 == 0 ? -position[axis] : position[axis] - grid[axis];
}

Shifts shiftsOfScalars(const State& state) {
  const Setup& setup = state.setup;
  const double toFirstCentre = setup.settings.gridRatio() / 2.0;
  return {Volume<Vec3>::from(setup.grid, [&](Cell cell) {
    // From the velocity's first centre to a wall, the flow across it fades to nothing.
    Vec3 kept(1);
    for (int face = 0; face < faceCount; ++face) {
      const double toWall = -depthBeyond(setup.grid, Vec3(cell) + 0.5, face);
      if (setup.scene.walls.has(face))
        kept[face / 2] = std::min(kept[face / 2], toWall / toFirstCentre);
    }
    return kept * flowAt(state, cell) * setup.scene.dt / state.cellSize();
  })};
}

// A field is a Volume or a Layer.
template <class T, template <class> class Field>
Volume<T> semiLagrangian(const State& state, const Shifts& shifts, const Field<T>& field,
                         T entering) {
  return Volume<T>::from(field.grid, [&](Cell cell) {
    const Vec3 source = Vec3(cell) + 0.5 - shifts[cell];
    // The cells beyond an open face hold the entering air.
    double inner = 1;
    for (int face = 0; face < faceCount; ++face) {
      if (state.setup.scene.walls.has(face)) continue;
      inner *= std::clamp(0.5 - depthBeyond(field.grid, source, face), 0.0, 1.0);
    }
    return inner * sample(field, source) + (1 - inner) * entering;
  });
}

// `ties` names the limiter of each channel.
template <class T, template <class> class Field>
Volume<T> corrected(const State& state, const Shifts& shifts, const Field<T>& field,
                    const Field<T>& predicted, const std::array<Tie, T::length()>& ties) {
  const T margin = state.ties.margin * largestOf(field);
  // How far a trace may end from its place, in cells: by FP32's rounding, or a filtered velocity's.
  const bool isFiltered = shifts.cells() != state.flow.grid || state.setup.settings.isAdaptive();
  const double traceRounding = 1e-4 + (isFiltered ? state.ties.margin / 2 : 0);
  return Volume<T>::from(field.grid, [&](Cell cell) {
    const Vec3 source = Vec3(cell) + 0.5 - shifts[cell];
    const Vec3 target = Vec3(cell) + 0.5 + shifts[cell];
    double outside = -1;
    for (int face = 0; face < faceCount; ++face) {
      if (state.setup.scene.walls.has(face)) continue;
      for (const Vec3 shift : {shifts[cell], -shifts[cell]})
        outside =
            std::max(outside, depthBeyond(shifts.cells(), shifts.positionOf(cell) + shift, face));
    }
    const Vec3 offCentre = glm::abs(source - 0.5 - glm::round(source - 0.5));
    const bool traceIsClose =
        std::min({std::abs(outside), offCentre.x, offCentre.y, offCentre.z}) < traceRounding;

    const T candidate = predicted[cell] + 0.5 * (field[cell] - sample(predicted, target));
    const auto [low, high] = sourceRange(field, Cell(glm::floor(source - 0.5)));
    T result = predicted[cell];
    for (int i = 0; i < T::length(); ++i) {
      const double room = std::min(candidate[i] - low[i], high[i] - candidate[i]);
      const bool close = traceIsClose || (outside <= 0 && std::abs(room) < margin[i]);
      const bool tipped = close && state.ties.tips(ties[static_cast<size_t>(i)]);
      if ((outside <= 0 && room >= 0) != tipped) result[i] = candidate[i];
    }
    return result;
  });
}

// The offsets at which a solid cell looks for fluid, ring by ring.
std::vector<std::vector<Cell>> searchRings() {
  constexpr int reach = 8;
  std::vector<std::vector<Cell>> rings;
  for (int cells = 1; cells <= reach; ++cells) {
    rings.emplace_back();
    for (int face = 0; face < faceCount; ++face)
      rings.back().push_back(cells * neighbourAcross(Cell(0), face));
    if (cells > 1) continue;
    rings.emplace_back();
    forEachCell(Grid(3), [&](Cell corner) { rings.back().push_back(corner - 1); });
  }
  return rings;
}

Vec4 cleaner(Vec4 first, Vec4 second) {
  Vec4 cleanest = glm::min(first, second);
  cleanest[oxygen] = std::max(first[oxygen], second[oxygen]);
  return cleanest;
}

}  // namespace

void extendScalars(State& state, const Mask& solid) {
  const std::vector<std::vector<Cell>> rings = searchRings();
  forEachCell(state.setup.grid, [&](Cell cell) {
    if (!solid[cell]) return;
    std::optional<Vec4> nearest;
    for (auto ring = rings.begin(); ring != rings.end() && !nearest; ++ring) {
      for (const Cell offset : *ring) {
        if (!contains(state.setup.grid, cell + offset) || solid[cell + offset]) continue;
        const Vec4 gas = state.scalars[cell + offset];
        nearest = cleaner(nearest.value_or(gas), gas);
      }
    }
    state.scalars[cell] = nearest.value_or(scalarsOf(state.setup.scene.initial));
  });
}

void predictScalars(State& state) {
  state.predictedScalars = semiLagrangian(state, shiftsOfScalars(state), state.scalars,
                                          scalarsOf(state.setup.scene.initial));
}

void correctScalars(State& state) {
  using enum Tie;
  state.scalars = corrected(state, shiftsOfScalars(state), state.scalars, state.predictedScalars,
                            {fuelLimiter, oxygenLimiter, temperatureLimiter, densityLimiter});
}

void predictVelocity(State& state) {
  state.predictedVelocity = semiLagrangian(state, shiftsOfVelocity(state), state.velocity,
                                           state.setup.scene.initial.velocity);
}

void correctVelocity(State& state) {
  using enum Tie;
  state.velocity =
      corrected(state, shiftsOfVelocity(state), state.velocity, state.predictedVelocity,
                {velocityLimiter, velocityLimiter, velocityLimiter});
}

void levels::predictVelocity(State& state) {
  state.predictedVelocity = stackOf<Vec3>(state, [&](int level) {
    const Layer<Vec3> velocity = velocityOn(state, level);
    return semiLagrangian(state, shiftsOf(velocity), velocity, state.setup.scene.initial.velocity);
  });
}

void levels::correctVelocity(State& state) {
  using enum Tie;
  state.velocity = stackOf<Vec3>(state, [&](int level) {
    const Layer<Vec3> velocity = velocityOn(state, level);
    return corrected(state, shiftsOf(velocity), velocity,
                     Layer<Vec3>(state, state.predictedVelocity, state.levelBlocks, level),
                     {velocityLimiter, velocityLimiter, velocityLimiter});
  });
  state.velocityBlocks = state.levelBlocks;
}

void predictFaces(State& state) {
  state.predictedFaces = Volume<Vec3>(state.faceVelocity.grid);
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec1 entering(state.setup.scene.initial.velocity[axis]);
    setFacesAcross(state,
                   semiLagrangian(state, shiftsOfFaces(state, axis),
                                  facesAcross(state, state.faceVelocity, axis), entering),
                   axis, state.predictedFaces);
  }
}

void correctFaces(State& state) {
  Volume<Vec4> texels(state.faceVelocity.grid, Vec4(0));
  for (int axis = 0; axis < 3; ++axis) {
    setFacesAcross(
        state,
        corrected(state, shiftsOfFaces(state, axis), facesAcross(state, state.faceVelocity, axis),
                  facesAcross(state, state.predictedFaces, axis), {Tie::velocityLimiter}),
        axis, texels);
  }
  state.faceVelocity = texels;
}

}  // namespace pyro::explosion::reference
