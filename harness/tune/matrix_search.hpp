#pragma once

#include "tune/trial_runner.hpp"

namespace pyro::tune {

struct MatrixTuning {
  // The first case that is right, unless another is confirmed to be faster. Null if none is right.
  const Case* winner = nullptr;
  Table finalists{{"variant", "frame ms", "gain", "verdict"}};
  size_t tried = 0;
  // Why variants that match the first still cannot win, if that is so.
  std::string doubt{};
};

// Finds the fastest case whose output is right. It tries those nearest to the best so far first, so
// that a budget is spent where it pays, and times the leaders again in `rounds` fresh processes.
MatrixTuning tuneMatrix(TrialRunner& runner, const std::vector<Case>& cases, int rounds);

}  // namespace pyro::tune
