#pragma once

// What the commands that read or make run folders share.

#include "cli/command.hpp"
#include "record/run.hpp"

namespace pyro::cli {

// A suite gives a run for each scenario, and a stored night only the cases that still count.
std::vector<Run> loadRuns(const std::vector<std::string>& folders);

// Warns of each folder that is damaged or unfinished, and leaves it out.
std::vector<Run> loadIntactRuns(const std::vector<Path>& folders);

// In order of time, and each once.
void arrangeByTime(std::vector<Run>& runs);

// Gives couldNotRun if a case failed or none could run, and checkFailed if a case is wrong or a
// budget does not hold, each with a message.
ExitCode outcomeOf(std::span<const Run> runs);

}  // namespace pyro::cli
