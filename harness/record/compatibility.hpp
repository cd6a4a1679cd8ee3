#pragma once

#include "record/run.hpp"

namespace pyro {

// What keeps the measurements of two runs from being pooled: another scenario, build or device.
// The number of rounds, the choice of cases and the individual card may differ.
std::vector<std::string> incompatibilities(const RunHeader& first, const RunHeader& second);

// It names the kernels, where both runs recorded them. Nothing if the shaders are the same.
std::optional<std::string> describeShaderChange(const RunHeader& before, const RunHeader& after);

// The input files that are new, wherever they lie. Nothing if there are none.
std::optional<std::string> describeInputChange(const RunHeader& before, const RunHeader& after);

}  // namespace pyro
