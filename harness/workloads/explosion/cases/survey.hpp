#pragma once

// Finding out what there is to measure, so that a new setting or kernel needs no list of its own.

#include "explosion/sim/simulation.hpp"
#include "workload/abilities.hpp"

namespace pyro::explosion {

// `base`, and `base` with each choice or flag changed in turn, the precision aside.
struct Alternative {
  std::string change;  // empty for the base
  Settings settings;
};
std::vector<Alternative> alternativesTo(const Settings& base);

// Each kernel of the first frame, once. None of them runs.
std::vector<KernelUse> kernelsOf(gpu::Device& device, Setup setup);

}  // namespace pyro::explosion
