#pragma once

// Finding out what there is to measure, so that a new setting or kernel needs no list of its own.

#include "sim/simulation.hpp"

namespace pyro::bench {

// `base`, and `base` with each choice or flag changed in turn, the precision aside.
struct Alternative {
  std::string change;  // empty for the base
  Settings settings;
};
std::vector<Alternative> alternativesTo(const Settings& base);

// The first dispatch of each kernel in the first frame. None of them runs, and their resources are
// gone.
std::vector<gpu::Dispatch> kernelsOf(gpu::Device& device, Setup setup);

}  // namespace pyro::bench
