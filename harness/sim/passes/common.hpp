#pragma once

// What the basic passes share with the optimizations that replace them.

#include "sim/world.hpp"

namespace pyro::sim {

inline bool usesMacCormack(const Setup& setup) {
  return setup.settings.advection == Advection::maccormack;
}

// The bindings of lib/maccormack.glsl, and then the new velocity and scalars.
inline std::vector<gpu::Binding> correctionBindings(const World& world) {
  const gpu::Image& velocity = world.velocity.now;
  const gpu::Image& scalars = world.scalars.now;
  const bool predicted = usesMacCormack(world.setup);
  return {velocity,
          scalars,
          predicted ? world.predictedVelocity : velocity,
          predicted ? world.predictedScalars : scalars,
          {velocity, gpu::Filter::lowest},
          {velocity, gpu::Filter::highest},
          {scalars, gpu::Filter::lowest},
          {scalars, gpu::Filter::highest},
          world.velocity.next,
          world.scalars.next};
}

// Path 0 finds the limiter's range with min/max samplers, and path 1 with eight fetches.
inline gpu::SearchSpace correctionSpace() {
  return {gpu::volumeGroups(), {{1, 1, 1}, {1, 1, 2}}, 2};
}

// Writes the domain's solid words for the world's time.
void markSolids(World& world);
void fillSolids(World& world);
// Overwrites the right-hand side with what is left of it in the velocity.
void recordDivergenceAgain(World& world);

}  // namespace pyro::sim
