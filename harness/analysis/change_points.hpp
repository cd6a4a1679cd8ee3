#pragma once

// Where a series of nights changed. All values are logarithms of milliseconds.

#include <vector>

#include "analysis/noise.hpp"

namespace pyro {

struct ChangePoint {
  bool isCreep = false;
  double size = 0;
  // The first night after a step. For a creep, the first by which it had passed the smallest size.
  size_t night = 0;
  // The change lies between these nights.
  size_t from = 0;
  size_t to = 0;
};

struct ChangeSearch {
  double smallest = 0;
  size_t series = 1;  // how many are searched, which share the risk of a false find
  // Between nights, and known beforehand. It counts only where they are too few to show their own.
  double unseenNoise = 0;
};

// A few single rounds say nothing of the noise, so no change can be found in them.
bool showsNoise(const std::vector<RoundTimes>& nights);

// The series is cut into level stretches and steady slopes, as few as explain it.
std::vector<ChangePoint> findChanges(const std::vector<RoundTimes>& nights,
                                     const ChangeSearch& search);

}  // namespace pyro
