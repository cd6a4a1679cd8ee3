#include <glm/geometric.hpp>

#include <algorithm>
#include <functional>
#include <map>

#include "base/error.hpp"
#include "reference/state.hpp"

namespace pyro::reference {
namespace {

Vec4 scalarsOf(const Air& air) {
  return {air.fuel, air.oxygen, air.temperature, air.density};
}

// Where the fluid at a cell's centre will be a step later (+1), or was a step ago (-1), in cells.
Vec3 trace(const State& state, Cell cell, double direction) {
  return Vec3(cell) + 0.5 +
         direction * state.velocity[cell] * state.setup.scene.dt / state.cellSize();
}

// How far a position lies outside a face, in cells. Negative inside.
double depthBeyond(const State& state, Vec3 position, int face) {
  const int axis = face / 2;
  return face % 2 == 0 ? -position[axis] : position[axis] - state.setup.grid[axis];
}

template <class T>
Volume<T> semiLagrangian(const State& state, const Volume<T>& field, T entering) {
  return Volume<T>::from(field.grid, [&](Cell cell) {
    const Vec3 source = trace(state, cell, -1);
    // The cells beyond an open face hold the entering air.
    double inner = 1;
    for (int face = 0; face < faceCount; ++face) {
      if (state.setup.scene.walls.has(face)) continue;
      inner *= std::clamp(0.5 - depthBeyond(state, source, face), 0.0, 1.0);
    }
    return inner * sample(field, source) + (1 - inner) * entering;
  });
}

void predict(State& state) {
  const Air& air = state.setup.scene.initial;
  state.predictedVelocity = semiLagrangian(state, state.velocity, air.velocity);
  state.predictedScalars = semiLagrangian(state, state.scalars, scalarsOf(air));
}

void advect(State& state) {
  predict(state);
  state.velocity = state.predictedVelocity;
  state.scalars = state.predictedScalars;
}

template <class T>
Volume<T> corrected(const State& state, const Volume<T>& field, const Volume<T>& predicted) {
  return Volume<T>::from(field.grid, [&](Cell cell) {
    const Vec3 source = trace(state, cell, -1);
    const Vec3 target = trace(state, cell, +1);
    T result = predicted[cell];
    for (int face = 0; face < faceCount; ++face) {
      const double depth =
          std::max(depthBeyond(state, source, face), depthBeyond(state, target, face));
      if (depth > 0 && !state.setup.scene.walls.has(face)) return result;
    }
    const T candidate = predicted[cell] + 0.5 * (field[cell] - sample(predicted, target));
    const Cell first(glm::floor(source - 0.5));
    T low = clamped(field, first);
    T high = low;
    forEachCell(Grid(2), [&](Cell offset) {
      low = glm::min(low, clamped(field, first + offset));
      high = glm::max(high, clamped(field, first + offset));
    });
    for (int i = 0; i < T::length(); ++i) {
      if (low[i] <= candidate[i] && candidate[i] <= high[i]) result[i] = candidate[i];
    }
    return result;
  });
}

void correct(State& state) {
  state.scalars = corrected(state, state.scalars, state.predictedScalars);
  state.velocity = corrected(state, state.velocity, state.predictedVelocity);
}

// The noise is defined by this hash, so its constants are the kernel's.
Vec4 latticeValues(Cell point, int seed) {
  const glm::uvec3 at(point);
  uint32_t hash = at.x * 0x8DA6B343U + at.y * 0xD8163841U + at.z * 0xCB1AB31FU +
                  static_cast<uint32_t>(seed) * 0x9E3779B9U;
  hash = (hash ^ hash >> 16U) * 0x85EBCA6BU;
  hash = (hash ^ hash >> 13U) * 0xC2B2AE35U;
  hash ^= hash >> 16U;
  return Vec4(hash & 255U, hash >> 8U & 255U, hash >> 16U & 255U, hash >> 24U) / 127.5 - 1.0;
}

Vec4 noiseAt(Vec3 position, int seed) {
  const Cell corner(glm::floor(position));
  const auto lattice = Volume<Vec4>::from(
      Grid(2), [&](Cell offset) { return latticeValues(corner + offset, seed); });
  return sample(lattice, 0.5 + glm::smoothstep(0.0, 1.0, position - Vec3(corner)));
}

void emit(State& state) {
  for (const Emitter& emitter : state.setup.scene.emitters) {
    if (!emitter.activeAt((state.step - 1) * state.setup.scene.dt)) continue;
    const double radius = emitter.radius;
    const Vec4 values(emitter.fuel, emitter.oxygen, emitter.temperature, emitter.density);
    forEachCell(state.setup.grid, [&](Cell cell) {
      const Vec3 offset = state.metres(cell) - emitter.center;
      const double coverage =
          1 - glm::smoothstep(radius - radius / 8, radius + radius / 8, glm::length(offset));
      if (coverage <= 0) return;
      const Vec4 noise = emitter.noise * noiseAt(offset / (0.4 * radius), emitter.seed);
      const Vec3 velocity = emitter.velocity + glm::length(emitter.velocity) * Vec3(noise);
      state.scalars[cell] = glm::max(state.scalars[cell], coverage * values * (1 + noise.w));
      state.velocity[cell] = glm::mix(state.velocity[cell], velocity, coverage);
    });
  }
}

void react(State& state) {
  const Combustion& fire = state.setup.scene.combustion;
  const double dt = state.setup.scene.dt;
  forEachCell(state.setup.grid, [&](Cell cell) {
    Vec4& gas = state.scalars[cell];
    const bool burns = gas[temperature] > fire.ignition && gas[fuel] > 0.001 && gas[oxygen] > 0.001;
    const double burn = burns ? std::min({fire.burnRate * gas[fuel] * gas[oxygen] * dt, gas[fuel],
                                          gas[oxygen] / fire.oxygenUse})
                              : 0;
    gas[fuel] -= burn;
    gas[oxygen] = std::max(0.0, gas[oxygen] - fire.oxygenUse * burn);
    gas[temperature] += fire.heat * burn;
    gas[density] += fire.smoke * burn;
    gas[temperature] = std::max(0.0, gas[temperature] - fire.cooling * gas[temperature] * dt);
    state.burn[cell] = burn;
  });
}

void applyBuoyancy(State& state) {
  const Scene& scene = state.setup.scene;
  forEachCell(state.setup.grid, [&](Cell cell) {
    const Vec4& gas = state.scalars[cell];
    state.velocity[cell].y +=
        (scene.forces.buoyancy * gas[temperature] - scene.forces.weight * gas[density]) * scene.dt;
  });
}

const Obstacle* obstacleIn(const State& state, Cell cell) {
  return state.setup.scene.obstacleAt(state.metres(cell), state.setup.grid, state.time());
}

void moveObstacles(State& state) {
  state.solid =
      Mask::from(state.setup.grid, [&](Cell cell) { return obstacleIn(state, cell) != nullptr; });
}

void fillSolids(State& state) {
  forEachCell(state.setup.grid, [&](Cell cell) {
    const Obstacle* obstacle = obstacleIn(state, cell);
    if (!obstacle) return;
    state.velocity[cell] = obstacle->velocity;
    state.scalars[cell] = {0, state.setup.scene.initial.oxygen, 0, 0};
    state.burn[cell] = 0;
  });
}

// Central, per cell, with the edge cell standing in beyond the grid.
template <class T>
T derivative(const Volume<T>& field, Cell cell, int axis) {
  return 0.5 * (clamped(field, neighbourAcross(cell, 2 * axis + 1)) -
                clamped(field, neighbourAcross(cell, 2 * axis)));
}

void findCurl(State& state) {
  state.curl = Volume<Vec4>::from(state.setup.grid, [&](Cell cell) {
    Vec3 curl(0);
    for (int axis = 0; axis < 3; ++axis) {
      curl += glm::cross(Vec3(neighbourAcross(Cell(0), 2 * axis + 1)),
                         derivative(state.velocity, cell, axis));
    }
    return Vec4(curl, glm::length(curl));
  });
}

void confine(State& state) {
  const Scene& scene = state.setup.scene;
  forEachCell(state.setup.grid, [&](Cell cell) {
    if (state.solid[cell]) return;
    const Vec3 slope(derivative(state.curl, cell, 0).w, derivative(state.curl, cell, 1).w,
                     derivative(state.curl, cell, 2).w);
    const Vec3 normal = slope / (glm::length(slope) + 5e-5 * state.curl[cell].w + 5e-13);
    state.velocity[cell] +=
        scene.forces.vorticity * glm::cross(normal, Vec3(state.curl[cell])) * scene.dt;
  });
}

double normalVelocityBeyond(const State& state, Cell cell, int face) {
  const int axis = face / 2;
  const Cell next = neighbourAcross(cell, face);
  const double own = state.velocity[cell][axis];
  if (!contains(state.setup.grid, next)) return state.setup.scene.walls.has(face) ? -own : own;
  return state.solid[next] ? 2 * state.velocity[next][axis] - own : state.velocity[next][axis];
}

void findDivergence(State& state) {
  const Scene& scene = state.setup.scene;
  const double h = state.cellSize();
  state.rhs = Scalar::from(state.setup.grid, [&](Cell cell) {
    if (state.solid[cell]) return 0.0;
    double divergence = 0;
    for (int axis = 0; axis < 3; ++axis) {
      divergence += (normalVelocityBeyond(state, cell, 2 * axis + 1) -
                     normalVelocityBeyond(state, cell, 2 * axis)) /
                    (2 * h);
    }
    return h * (divergence - scene.combustion.expansion * state.burn[cell] / scene.dt);
  });
}

void removeMean(State& state) {
  removeSealedMeans(state.rhs, state.solid, state.setup.scene.walls);
}

void solve(State& state) {
  if (!state.setup.settings.warmStart) state.pressure = Scalar(state.setup.grid);
  state.equation().solve(state.pressure, state.rhs, state.setup.settings, state.iterations);
}

double pressureBeyond(const State& state, Cell cell, int face) {
  const Cell next = neighbourAcross(cell, face);
  const double own = state.pressure[cell];
  if (!contains(state.setup.grid, next)) return state.setup.scene.walls.has(face) ? own : -own;
  return state.solid[next] ? own : state.pressure[next];
}

void subtractGradient(State& state) {
  forEachCell(state.setup.grid, [&](Cell cell) {
    for (int axis = 0; axis < 3 && !state.solid[cell]; ++axis) {
      state.velocity[cell][axis] -=
          (pressureBeyond(state, cell, 2 * axis + 1) - pressureBeyond(state, cell, 2 * axis)) / 2;
    }
  });
}

}  // namespace

State::State(const Setup& chosen)
    : setup(chosen),
      velocity(chosen.grid, chosen.scene.initial.velocity),
      scalars(chosen.grid, scalarsOf(chosen.scene.initial)),
      burn(chosen.grid),
      rhs(chosen.grid),
      pressure(chosen.grid) {
  moveObstacles(*this);
  fillSolids(*this);
}

void apply(State& state, std::string_view operation) {
  static const std::map<std::string_view, void (*)(State&)> operations{
      {"move_obstacles", moveObstacles},
      {"predict", predict},
      {"correct", correct},
      {"advect", advect},
      {"emit", emit},
      {"react", react},
      {"buoyancy", applyBuoyancy},
      {"fill_solids", fillSolids},
      {"curl", findCurl},
      {"confine", confine},
      {"divergence", findDivergence},
      {"remove_mean", removeMean},
      {"solve", solve},
      {"gradient", subtractGradient},
      {"soot", extractSoot},
      {"shadow_march", marchShadow},
      {"blur_x", [](State& each) { blurShadow(each, 0); }},
      {"blur_y", [](State& each) { blurShadow(each, 1); }},
      {"blur_z", [](State& each) { blurShadow(each, 2); }},
      {"raymarch", marchRays}};
  const auto found = operations.find(operation);
  if (found == operations.end()) throw Error("the basic pass {} has no CPU reference", operation);
  found->second(state);
}

void step(State& state) {
  ++state.step;
  moveObstacles(state);
  if (state.setup.settings.advection == Advection::maccormack) {
    predict(state);
    correct(state);
  } else {
    advect(state);
  }
  for (const auto operation : {emit, react, applyBuoyancy, fillSolids, findCurl, confine,
                               findDivergence, removeMean, solve, subtractGradient}) {
    operation(state);
  }
}

}  // namespace pyro::reference
