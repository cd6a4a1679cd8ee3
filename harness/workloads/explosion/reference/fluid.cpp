#include <glm/geometric.hpp>

#include <algorithm>
#include <functional>
#include <map>

#include "base/error.hpp"
#include "explosion/reference/levels.hpp"
#include "explosion/reference/operations.hpp"

namespace pyro::explosion::reference {
namespace {

Vec4 noiseAt(Vec3 position, int seed) {
  const Cell corner(glm::floor(position));
  const auto lattice = Volume<Vec4>::from(
      Grid(2), [&](Cell offset) { return latticeValues(corner + offset, seed); });
  return sample(lattice, 0.5 + glm::smoothstep(0.0, 1.0, position - Vec3(corner)));
}

// Calls `emit` for each active emitter that covers the point, with its weight and its noise.
template <class Emit>
void forEachEmission(const State& state, Vec3 metres, const Emit& emit) {
  for (const Emitter& emitter : state.setup.scene.emitters) {
    if (!emitter.emitsAfter(state.step - 1, state.setup.scene.dt)) continue;
    // It covers all that it has passed through in the step.
    const double dt = state.setup.scene.dt;
    const Vec3 way =
        emitter.shape.anchorAt(state.time()) - emitter.shape.anchorAt(state.time() - dt);
    const int steps = emitter.sweepSteps(state.time(), dt);
    double gap = emitter.shape.gap(metres, state.time());
    for (int i = 1; i <= steps; ++i)
      gap = std::min(gap, emitter.shape.gap(metres + way * (1.0 * i / steps), state.time()));
    const double coverage = 1 - glm::smoothstep(-emitter.edge(), emitter.edge(), gap);
    const Vec3 offset = metres - emitter.shape.anchorAt(state.time());
    if (coverage > 0)
      emit(emitter, coverage,
           emitter.noise * noiseAt(offset / (0.4 * emitter.radius()), emitter.seed));
  }
}

void accelerate(State& state, const Volume<Vec3>& change) {
  forEachCell(state.flow.grid, [&](Cell cell) { state.velocity[cell] += change[cell]; });
}

const Obstacle* obstacleIn(const Setup& setup, Cell cell, double time) {
  return setup.scene.obstacleAt(metresOf(setup, cell), setup.grid, time);
}

// Central, per cell, with the edge cell standing in beyond the grid.
template <class T>
T derivative(const Volume<T>& field, Cell cell, int axis) {
  return 0.5 * (clamped(field, neighbourAcross(cell, 2 * axis + 1)) -
                clamped(field, neighbourAcross(cell, 2 * axis)));
}

double normalVelocityBeyond(const State& state, Cell cell, int face) {
  const int axis = face / 2;
  const Cell next = neighbourAcross(cell, face);
  const double own = state.velocity[cell][axis];
  if (!contains(state.flow.grid, next)) return state.setup.scene.walls.has(face) ? -own : own;
  return state.solid[next] ? 2 * state.velocity[next][axis] - own : state.velocity[next][axis];
}

double pressureBeyond(const State& state, Cell cell, int face) {
  const Cell next = neighbourAcross(cell, face);
  const double own = state.pressure[cell];
  if (!contains(state.flow.grid, next)) return state.setup.scene.walls.has(face) ? own : -own;
  return state.solid[next] ? own : state.pressure[next];
}

}  // namespace

void takePredictedScalars(State& state) {
  state.scalars = state.predictedScalars;
}

void takePredictedVelocity(State& state) {
  state.velocity = state.predictedVelocity;
}

void takePredictedFaces(State& state) {
  state.faceVelocity = Volume<Vec4>::from(
      state.predictedFaces.grid, [&](Cell texel) { return Vec4(state.predictedFaces[texel], 0); });
}

void emitScalars(State& state) {
  forEachCell(state.setup.grid, [&](Cell cell) {
    forEachEmission(
        state, state.metres(cell), [&](const Emitter& emitter, double coverage, Vec4 noise) {
          const Vec4 values(emitter.fuel, emitter.oxygen, emitter.temperature, emitter.density);
          state.scalars[cell] = glm::max(state.scalars[cell], coverage * values * (1 + noise.w));
        });
  });
}

void emitVelocity(State& state) {
  forEachCell(state.flow.grid, [&](Cell cell) {
    state.velocity[cell] = emittedVelocity(state, metresOf(state.flow, cell), state.velocity[cell]);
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
    gas[density] *= std::exp(-fire.dissipation * dt);
    state.burn[cell] = burn;
  });
}

void applyBuoyancy(State& state) {
  accelerate(state, liftOf(state));
  for (Vec3& velocity : state.velocity.values) velocity = dragged(state, velocity);
  state.carriedBurn = coarseBurnOf(state);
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
  accelerate(state, confinementOf(state));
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

void subtractGradient(State& state) {
  forEachCell(state.flow.grid, [&](Cell cell) {
    for (int axis = 0; axis < 3 && !state.solid[cell]; ++axis) {
      state.velocity[cell][axis] -=
          (pressureBeyond(state, cell, 2 * axis + 1) - pressureBeyond(state, cell, 2 * axis)) / 2;
    }
  });
}

void moveWithSolids(State& state) {
  forEachCell(state.flow.grid, [&](Cell cell) {
    const Obstacle* obstacle = obstacleIn(state.flow, cell, state.time());
    if (!obstacle) return;
    state.velocity[cell] = obstacle->velocityOver(state.time(), state.setup.scene.dt);
    state.carriedBurn[cell] = 0;
  });
}

Vec3 emittedVelocity(const State& state, Vec3 metres, Vec3 velocity) {
  forEachEmission(state, metres, [&](const Emitter& emitter, double coverage, Vec4 noise) {
    velocity = glm::mix(velocity, emitter.velocity + glm::length(emitter.velocity) * Vec3(noise),
                        coverage);
  });
  return velocity;
}

Vec3 dragged(const State& state, Vec3 velocity) {
  const Scene& scene = state.setup.scene;
  return scene.forces.wind +
         (velocity - scene.forces.wind) * std::exp(-scene.forces.drag * scene.dt);
}

// A cell of the velocity gets the mean lift of the scalars' cells within it.
Volume<Vec3> liftOf(const State& state) {
  const Scene& scene = state.setup.scene;
  const int ratio = state.setup.settings.gridRatio();
  Volume<Vec3> lift(state.flow.grid, Vec3(0));
  forEachCell(state.setup.grid, [&](Cell cell) {
    const Cell whole = cell / ratio;
    const auto parts =
        static_cast<double>(cellCount(glm::min(state.setup.grid - whole * ratio, ratio)));
    const Vec4& gas = state.scalars[cell];
    lift[whole].y +=
        (scene.forces.buoyancy * gas[temperature] - scene.forces.weight * gas[density]) * scene.dt /
        parts;
  });
  return lift;
}

// And all that they burnt.
Scalar coarseBurnOf(const State& state) {
  const int ratio = state.setup.settings.gridRatio();
  Scalar burn(state.flow.grid);
  forEachCell(state.setup.grid,
              [&](Cell cell) { burn[cell / ratio] += state.burn[cell] / (ratio * ratio * ratio); });
  return burn;
}

Volume<Vec3> confinementOf(const State& state) {
  const Scene& scene = state.setup.scene;
  return Volume<Vec3>::from(state.flow.grid, [&](Cell cell) {
    if (state.solid[cell]) return Vec3(0);
    const Vec3 slope(derivative(state.curl, cell, 0).w, derivative(state.curl, cell, 1).w,
                     derivative(state.curl, cell, 2).w);
    const Vec3 normal = slope / (glm::length(slope) + 5e-5 * state.curl[cell].w + 5e-13);
    return scene.forces.vorticity * glm::cross(normal, Vec3(state.curl[cell])) * scene.dt;
  });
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
  if (setup.settings.isStaggered() || setup.settings.conserves()) stagger(*this);
  if (!setup.settings.isAdaptive()) return;
  levels::chooseBlocks(*this);
  levels::fill(*this, Volume(velocity), Scalar(pressure));
}

}  // namespace pyro::explosion::reference
