#pragma once

// What the commands that read or make run folders share.

#include "cli/command.hpp"
#include "record/run.hpp"

namespace pyro::cli {

std::vector<Run> loadRuns(const std::vector<std::string>& folders);

// couldNotRun, with a message, if a case failed or none could run.
ExitCode outcomeOf(const Run& run);

}  // namespace pyro::cli
