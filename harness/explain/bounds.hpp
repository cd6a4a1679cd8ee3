// Sets a pass's counts against the device's ceilings. It needs no device.
#pragma once

#include "bench/ceilings.hpp"
#include "trace/findings.hpp"

namespace pyro::explain {

enum class Bound { memory, arithmetic, filtering, sharedMemory, latency, unexplained };
constexpr auto choicesOf(Bound /*tag*/) {
  return std::array{"memory", "arithmetic", "filtering", "shared_memory", "latency", "unexplained"};
}

struct Machine : bench::Ceilings, bench::OtherCeilings {
  int processors = 1;
  size_t lanes = 32;
};

// The time that each part of the device needs at its ceiling.
struct Limits {
  Limits(const trace::Counts& counts, double bytes, const Machine& machine);

  double memory;
  double floats;
  // With integers, comparisons and all else. It is no true limit, since a driver removes some.
  double instructions;
  double filtering;
  double sharedMemory;
};

struct Verdict {
  Bound bound = Bound::unexplained;
  // The ceiling that the pass is nearest to, which is its bound unless that is one of the last two.
  Bound nearest = Bound::memory;
  bool countsIntegers = false;  // Its arithmetic is what bounds it only with those.
  bool hasFewThreads = false;
  double limitMs = 0;
  double dispatchesMs = 0;
  double sumOfLimitsMs = 0;
  // The share of each line in the cost that matters, the largest first.
  std::vector<std::pair<shader::Place, double>> shares;
};

Verdict judge(const trace::PassCounts& pass, double ms, const Machine& machine);

}  // namespace pyro::explain
