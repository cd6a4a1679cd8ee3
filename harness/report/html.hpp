#pragma once

#include "analysis/history.hpp"

namespace pyro {

// One file that works offline. Several runs are shown as devices side by side, those of one
// series as a trend, and those of several scenarios as a suite. They are in order of time.
std::string htmlReport(std::span<const Run> runs,
                       double thresholdPercent = defaultSmallestChangePercent);

}  // namespace pyro
