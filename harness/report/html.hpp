#pragma once

#include "analysis/history.hpp"

namespace pyro {

// One file that works offline. Several runs are shown as devices side by side, and those of one
// device as a trend. They are in order of time.
std::string htmlReport(std::span<const Run> runs,
                       double thresholdPercent = defaultSmallestChangePercent);

}  // namespace pyro
