#pragma once

#include "record/run.hpp"

namespace pyro {

// One file that works offline. Several runs are shown as devices side by side, and those of one
// device as a trend.
std::string htmlReport(std::vector<const Run*> runs);

}  // namespace pyro
