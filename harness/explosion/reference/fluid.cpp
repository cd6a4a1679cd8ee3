#include <glm/geometric.hpp>

#include <algorithm>
#include <functional>
#include <map>

#include "base/error.hpp"
#include "explosion/reference/state.hpp"

namespace pyro::explosion::reference {
namespace {

void advect(State& state) {
  predict(state);
  state.velocity = state.predictedVelocity;
  state.scalars = state.predictedScalars;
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
  const Vec3 thresholds(0.001, 0.001, fire.ignition);
  const Vec3 margin = state.ties.margin * largestOf(state.scalars);
  forEachCell(state.setup.grid, [&](Cell cell) {
    Vec4& gas = state.scalars[cell];
    const auto exceeds = [&](Vec3 limits) { return glm::all(glm::greaterThan(Vec3(gas), limits)); };
    const bool close = exceeds(thresholds - margin) && !exceeds(thresholds + margin);
    const bool burns = exceeds(thresholds) != (close && state.ties.tips(Tie::ignition));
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
      {"extend_into_solids", extendIntoSolids},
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
  extendIntoSolids(state);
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

}  // namespace pyro::explosion::reference
