// How every search times its finalists again, and when it believes a gain.
#pragma once

#include "record/statistics.hpp"
#include "tune/trial_runner.hpp"

namespace pyro::tune {

// Trials that are to be compared with one another.
using Rivals = std::vector<Trial>;
using RivalResults = std::vector<std::optional<TrialResult>>;

// Takes one round of each set of rivals, all in one fresh process. A time depends a little on what
// ran before it, so each round starts a set at its next trial. The results are in the order given.
std::vector<RivalResults> takeRound(TrialRunner& runner, const std::vector<Rivals>& sets,
                                    int round);

// The logarithm of the speed-up, from times that were taken in the same processes.
Estimate logSpeedupOf(const std::vector<double>& before, const std::vector<double>& after);
// Of times from the same processes: faster in each, with a 95% interval that excludes no gain.
bool isConfirmedGain(const std::vector<double>& before, const std::vector<double>& after);

}  // namespace pyro::tune
