#include <glm/geometric.hpp>

#include <algorithm>
#include <functional>
#include <map>

#include "base/error.hpp"
#include "explosion/reference/state.hpp"

namespace pyro::explosion::reference {
namespace {

void takePredictedScalars(State& state) {
  state.scalars = state.predictedScalars;
}

void takePredictedVelocity(State& state) {
  state.velocity = state.predictedVelocity;
}

Vec4 noiseAt(Vec3 position, int seed) {
  const Cell corner(glm::floor(position));
  const auto lattice = Volume<Vec4>::from(
      Grid(2), [&](Cell offset) { return latticeValues(corner + offset, seed); });
  return sample(lattice, 0.5 + glm::smoothstep(0.0, 1.0, position - Vec3(corner)));
}

// Calls `emit` for each active emitter and each cell that it covers, with its weight and its noise.
template <class Emit>
void forEachEmission(const State& state, const Setup& setup, const Emit& emit) {
  for (const Emitter& emitter : setup.scene.emitters) {
    if (!emitter.activeAt((state.step - 1) * setup.scene.dt)) continue;
    const double radius = emitter.radius;
    forEachCell(setup.grid, [&](Cell cell) {
      const Vec3 offset = metresOf(setup, cell) - emitter.center;
      const double coverage =
          1 - glm::smoothstep(radius - radius / 8, radius + radius / 8, glm::length(offset));
      if (coverage > 0)
        emit(emitter, cell, coverage,
             emitter.noise * noiseAt(offset / (0.4 * radius), emitter.seed));
    });
  }
}

void emitScalars(State& state) {
  forEachEmission(
      state, state.setup, [&](const Emitter& emitter, Cell cell, double coverage, Vec4 noise) {
        const Vec4 values(emitter.fuel, emitter.oxygen, emitter.temperature, emitter.density);
        state.scalars[cell] = glm::max(state.scalars[cell], coverage * values * (1 + noise.w));
      });
}

void emitVelocity(State& state) {
  forEachEmission(
      state, state.flow, [&](const Emitter& emitter, Cell cell, double coverage, Vec4 noise) {
        const Vec3 velocity = emitter.velocity + glm::length(emitter.velocity) * Vec3(noise);
        state.velocity[cell] = glm::mix(state.velocity[cell], velocity, coverage);
      });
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

// A cell of the velocity gets the mean lift of the scalars' cells within it, and all that they
// burnt.
void applyBuoyancy(State& state) {
  const Scene& scene = state.setup.scene;
  const int ratio = state.setup.settings.gridRatio();
  state.carriedBurn = Scalar(state.flow.grid);
  forEachCell(state.setup.grid, [&](Cell cell) {
    const Cell whole = cell / ratio;
    const auto parts =
        static_cast<double>(cellCount(glm::min(state.setup.grid - whole * ratio, ratio)));
    const Vec4& gas = state.scalars[cell];
    state.velocity[whole].y +=
        (scene.forces.buoyancy * gas[temperature] - scene.forces.weight * gas[density]) * scene.dt /
        parts;
    state.carriedBurn[whole] += state.burn[cell] / (ratio * ratio * ratio);
  });
}

const Obstacle* obstacleIn(const Setup& setup, Cell cell, double time) {
  return setup.scene.obstacleAt(metresOf(setup, cell), setup.grid, time);
}

void moveObstacles(State& state) {
  state.solid = solidsOf(state.flow, state.time());
}

// The obstacles are still where the last step left them.
void extendIntoSolids(State& state) {
  extendScalars(state, solidsOf(state.setup, state.time() - state.setup.scene.dt));
}

void emptySolids(State& state) {
  forEachCell(state.setup.grid, [&](Cell cell) {
    if (!obstacleIn(state.setup, cell, state.time())) return;
    state.scalars[cell] = {0, state.setup.scene.initial.oxygen, 0, 0};
    state.burn[cell] = 0;
  });
}

void moveWithSolids(State& state) {
  forEachCell(state.flow.grid, [&](Cell cell) {
    const Obstacle* obstacle = obstacleIn(state.flow, cell, state.time());
    if (!obstacle) return;
    state.velocity[cell] = obstacle->velocity;
    state.carriedBurn[cell] = 0;
  });
}

// Central, per cell, with the edge cell standing in beyond the grid.
template <class T>
T derivative(const Volume<T>& field, Cell cell, int axis) {
  return 0.5 * (clamped(field, neighbourAcross(cell, 2 * axis + 1)) -
                clamped(field, neighbourAcross(cell, 2 * axis)));
}

void findCurl(State& state) {
  state.curl = Volume<Vec4>::from(state.flow.grid, [&](Cell cell) {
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
  forEachCell(state.flow.grid, [&](Cell cell) {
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
  if (!contains(state.flow.grid, next)) return state.setup.scene.walls.has(face) ? -own : own;
  return state.solid[next] ? 2 * state.velocity[next][axis] - own : state.velocity[next][axis];
}

void findDivergence(State& state) {
  const Scene& scene = state.setup.scene;
  const double h = state.flow.scene.cellSize(state.flow.grid);
  state.rhs = Scalar::from(state.flow.grid, [&](Cell cell) {
    if (state.solid[cell]) return 0.0;
    double divergence = 0;
    for (int axis = 0; axis < 3; ++axis) {
      divergence += (normalVelocityBeyond(state, cell, 2 * axis + 1) -
                     normalVelocityBeyond(state, cell, 2 * axis)) /
                    (2 * h);
    }
    return h * (divergence - scene.combustion.expansion * state.carriedBurn[cell] / scene.dt);
  });
}

void removeMean(State& state) {
  removeSealedMeans(state.rhs, state.solid, state.setup.scene.walls);
}

void solve(State& state) {
  if (!state.setup.settings.warmStart) state.pressure = Scalar(state.flow.grid);
  state.equation().solve(state.pressure, state.rhs, state.setup.settings, state.iterations);
}

double pressureBeyond(const State& state, Cell cell, int face) {
  const Cell next = neighbourAcross(cell, face);
  const double own = state.pressure[cell];
  if (!contains(state.flow.grid, next)) return state.setup.scene.walls.has(face) ? own : -own;
  return state.solid[next] ? own : state.pressure[next];
}

void subtractGradient(State& state) {
  forEachCell(state.flow.grid, [&](Cell cell) {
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

Mask solidsOf(const Setup& setup, double time) {
  return Mask::from(setup.grid,
                    [&](Cell cell) { return obstacleIn(setup, cell, time) != nullptr; });
}

State::State(const Setup& chosen)
    : setup(chosen),
      velocity(flow.grid, chosen.scene.initial.velocity),
      scalars(chosen.grid, scalarsOf(chosen.scene.initial)),
      burn(chosen.grid),
      carriedBurn(flow.grid),
      rhs(flow.grid),
      pressure(flow.grid) {
  moveObstacles(*this);
  emptySolids(*this);
  moveWithSolids(*this);
}

void apply(State& state, std::string_view operation) {
  static const std::map<std::string_view, std::vector<void (*)(State&)>> operations{
      {"extend_into_solids", {extendIntoSolids}},
      {"move_obstacles", {moveObstacles}},
      {"predict", {predictScalars, predictVelocity}},
      {"correct", {correctScalars, correctVelocity}},
      {"advect", {predictScalars, predictVelocity, takePredictedScalars, takePredictedVelocity}},
      {"emit", {emitScalars, emitVelocity}},
      {"react", {react}},
      {"buoyancy", {applyBuoyancy}},
      {"fill_solids", {emptySolids, moveWithSolids}},

      {"extend_scalars", {extendIntoSolids}},
      {"predict_scalars", {predictScalars}},
      {"correct_scalars", {correctScalars}},
      {"advect_scalars", {predictScalars, takePredictedScalars}},
      {"react_scalars", {emitScalars, react, emptySolids}},
      {"predict_velocity", {predictVelocity}},
      {"correct_velocity", {correctVelocity}},
      {"advect_velocity", {predictVelocity, takePredictedVelocity}},
      {"force_velocity", {emitVelocity, applyBuoyancy, moveWithSolids}},
      // The reference is dense, so the right blocks are those that make no difference.
      {"choose_blocks", {}},
      {"choose_shadow_blocks", {}},

      {"curl", {findCurl}},
      {"confine", {confine}},
      {"divergence", {findDivergence}},
      {"remove_mean", {removeMean}},
      {"solve", {solve}},
      {"gradient", {subtractGradient}},
      {"soot", {extractSoot}},
      {"shadow_march", {marchShadow}},
      {"shadow_sweep", {sweepShadow}},
      {"blur_x", {[](State& each) { blurShadow(each, 0); }}},
      {"blur_y", {[](State& each) { blurShadow(each, 1); }}},
      {"blur_z", {[](State& each) { blurShadow(each, 2); }}},
      {"raymarch", {marchRays}}};
  const auto found = operations.find(operation);
  if (found == operations.end()) throw Error("the basic pass {} has no CPU reference", operation);
  for (const auto part : found->second) part(state);
}

void step(State& state) {
  ++state.step;
  extendIntoSolids(state);
  moveObstacles(state);
  if (state.setup.settings.advection == Advection::maccormack) {
    apply(state, "predict");
    apply(state, "correct");
  } else {
    apply(state, "advect");
  }
  for (const auto operation :
       {emitScalars, react, emptySolids, emitVelocity, applyBuoyancy, moveWithSolids, findCurl,
        confine, findDivergence, removeMean, solve, subtractGradient}) {
    operation(state);
  }
}

}  // namespace pyro::explosion::reference
