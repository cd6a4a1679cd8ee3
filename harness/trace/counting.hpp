#pragma once

#include "trace/findings.hpp"
#include "trace/recording.hpp"

namespace pyro::trace {

// Estimates the counts of a whole dispatch from its sample, and adds them `repeats` times. It needs
// no device.
void addCounts(const Subject& subject, const Sample& sample, const Recording& recording,
               size_t lanes, double repeats, PassCounts& pass);

}  // namespace pyro::trace
