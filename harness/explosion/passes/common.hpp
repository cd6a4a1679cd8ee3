// What the basic passes share with the optimizations that replace them.
#pragma once

#include "explosion/sim/world.hpp"

namespace pyro::explosion {

inline bool usesMacCormack(const Setup& setup) {
  return setup.settings.advection == Advection::maccormack;
}

// The bindings of lib/maccormack.glsl. Without a prediction, the fields themselves stand in for it.
inline std::vector<Input> correctionInputs(bool predicted) {
  using enum gpu::Filter;
  return {"velocity",
          "scalars",
          predicted ? "predicted_velocity" : "velocity",
          predicted ? "predicted_scalars" : "scalars",
          {"velocity", lowest},
          {"velocity", highest},
          {"scalars", lowest},
          {"scalars", highest}};
}

// Path 0 finds the limiter's range with min/max samplers, and path 1 with eight fetches.
inline gpu::SearchSpace correctionSpace() {
  return {gpu::volumeGroups(), {{1, 1, 1}, {1, 1, 2}}, 2};
}

// Writes the domain's solid words for the world's time.
void markSolids(World& world);

}  // namespace pyro::explosion
