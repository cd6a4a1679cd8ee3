#pragma once

// What the commands that read or make run folders share.

#include "cli/command.hpp"
#include "record/run.hpp"

namespace pyro::cli {

std::vector<Run> loadRuns(const std::vector<std::string>& folders);

// Warns of each folder that is damaged or unfinished, and leaves it out.
std::vector<Run> loadIntactRuns(const std::vector<Path>& folders);

// In order of time, and each once.
void arrangeByTime(std::vector<Run>& runs);

// Gives couldNotRun if a case failed or none could run, and checkFailed if a case is wrong or a
// budget does not hold, each with a message.
ExitCode outcomeOf(const Run& run);

}  // namespace pyro::cli
