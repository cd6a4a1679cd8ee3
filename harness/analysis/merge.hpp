#pragma once

#include "base/progress.hpp"
#include "record/run.hpp"

namespace pyro {

// Refuses runs that cannot be joined: the same run twice, another scenario, build or GPU model, and
// shards that are missing or doubled.
void checkMergeable(const std::vector<Run>& runs, Progress& progress);

// Writes one run with the cases and rounds of them all.
Run mergeRuns(const std::vector<Run>& runs, const Path& folder,
              const std::vector<std::string>& commandLine);

}  // namespace pyro
