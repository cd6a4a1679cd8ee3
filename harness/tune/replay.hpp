// The search, on a table of times that were measured before.
#pragma once

#include "base/files.hpp"
#include "base/json.hpp"

namespace pyro::tune {

struct Replay {
  std::optional<double> bestMs;  // nothing if every trial failed
  Json best;                     // its value in each column
  size_t trials = 0;
  std::optional<double> fastestInTableMs;
};

// The table is CSV. Its last column is time_ms, which is empty for a failure.
Replay replay(const Path& table, size_t mostTrials, uint64_t seed);

}  // namespace pyro::tune
