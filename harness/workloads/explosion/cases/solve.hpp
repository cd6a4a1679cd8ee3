#pragma once

// One pressure solve on data from the host.

#include "explosion/pressure/solver.hpp"

namespace pyro::explosion {

struct Problem {
  Volume<double> rhs;
  std::optional<Mask> solid{};
  Walls walls = Walls::floor();
};

struct Solution {
  Volume<double> pressure;
  SolveResult result;
  double residual = 0;
  double ms = 0;
};

// From a zero guess. The time is the median of `timedRuns`, after one run that warms the device.
Solution solveProblem(gpu::Device& device, Problem problem, Settings settings, int timedRuns,
                      const Tunings& tunings = {});

}  // namespace pyro::explosion
