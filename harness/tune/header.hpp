// tuning.h, which has what a tuning found as defines for GLSL, HLSL and C.
#pragma once

#include "record/profile.hpp"

namespace pyro::tune {

// The kernels' shapes, and the settings of the `tuned` scenario, for each precision and grid.
std::string headerOf(const Profile& profile, const std::optional<Scenario>& tuned);

struct DefinesOfSize {
  std::string name;  // of the size, or of the variant if there is only one size
  std::map<std::string, std::string> defines;
};
// A workload's parameters. Of several blocks, the last is for any other size.
std::string headerOf(const Profile& profile, const std::vector<DefinesOfSize>& sizes);

}  // namespace pyro::tune
