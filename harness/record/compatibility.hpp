#pragma once

#include "record/run.hpp"

namespace pyro {

// What keeps the measurements of two runs from being pooled: another scenario, build or device.
// The number of rounds, the choice of cases and the individual card may differ.
std::vector<std::string> incompatibilities(const RunHeader& first, const RunHeader& second);

}  // namespace pyro
