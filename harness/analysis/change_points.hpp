#pragma once

// Where a series of nights changed. All values are logarithms of milliseconds.

#include <vector>

#include "analysis/noise.hpp"

namespace pyro {

enum class ChangeKind {
  step,     // a lasting change from one night to the next
  creep,    // one that builds up over many nights
  outlier,  // one night that differs from those on both sides of it
  bimodal   // nights that keep switching between two times
};
constexpr auto choicesOf(ChangeKind /*tag*/) {
  return std::array{"step", "creep", "outlier", "bimodal"};
}

struct ChangePoint {
  ChangeKind kind = ChangeKind::step;
  double size = 0;
  // The first night that shows it. For a creep, the first by which it had passed the smallest size.
  size_t night = 0;
  // The change lies between these nights. Of two modes, they are the first switch.
  size_t from = 0;
  size_t to = 0;
  size_t lastNight = to;  // of two modes, the last night that has them
};

struct ChangeSearch {
  double smallest = 0;
  size_t series = 1;  // how many are searched, which share the risk of a false find
  // Between nights, and known beforehand. It counts only where they are too few to show their own.
  double unseenNoise = 0;
  // For each night, a number that stays the same while the shaders, settings and driver do. It may
  // be empty if they never change.
  std::vector<size_t> versions{};
};

// A few single rounds say nothing of the noise, so no change can be found in them.
bool showsNoise(const std::vector<RoundTimes>& nights);

// Two modes and odd nights are taken out of the series. The rest is cut into level stretches and
// steady slopes, as few as explain it. The changes are in the order of their nights.
std::vector<ChangePoint> findChanges(const std::vector<RoundTimes>& nights,
                                     const ChangeSearch& search);

}  // namespace pyro
