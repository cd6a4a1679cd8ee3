#pragma once

#include "trace/findings.hpp"
#include "trace/recording.hpp"

namespace pyro::trace {

// What one sample that stands for `size` adds to the variance of a sum. Its difference from its
// neighbour stands in for the spread among those.
inline double varianceOfStratum(double difference, double size) {
  return difference * difference / 2 * size * (size - 1);
}

// Estimates the counts of a whole dispatch from its sample, and adds them `repeats` times. It needs
// no device.
void addCounts(const Subject& subject, const Sample& sample, const Recording& recording,
               size_t lanes, double repeats, PassCounts& pass);

}  // namespace pyro::trace
