#pragma once

// What makes equal runs differ: the round, its order, and the night. All values are logarithms.

#include "record/figures.hpp"

namespace pyro {

// A software device shares its processor, on a virtual machine even with work that it cannot see.
// There, two runs of a stage differ by this much more than their rounds show, as a standard
// deviation.
inline constexpr double softwareNoise = 0.13;

// One time in one round.
struct RoundTime {
  double value = 0;
  uint64_t order = 0;  // the same for rounds in the same order, and 0 if that is unknown
};
using RoundTimes = std::vector<RoundTime>;

RoundTimes logRoundTimes(const CaseRecord& record,
                         const GatedTime& time = {std::string(frameTimer)});
Moments momentsOfRounds(const RoundTimes& rounds);

// For each run, its times in the orders that all the runs had. Empty unless those are two or more.
std::vector<std::vector<double>> pairRounds(const std::vector<RoundTimes>& runs);

// The means of several runs, and the variance among them that their rounds account for.
struct Spread {
  std::vector<double> means;
  double explained = 0;
  double freedom = 0;   // of that
  double perRound = 0;  // the variance of one round
};
Spread spreadOfUnpaired(const std::vector<Moments>& runs);
// Paired where it can be: an order that all runs share moves none of them against the others.
Spread spreadOf(const std::vector<RoundTimes>& runs);

// The variance between nights, from the baselines of many cases.
struct NightNoise {
  double common = 0;  // that moves all cases together
  double own = 0;     // that moves each alone
  double ownFreedom = 0;
};
NightNoise nightNoiseOf(const std::vector<std::vector<RoundTimes>>& cases);

// How far a new night has moved all cases together.
struct NightShift {
  double size = 0;
  double widening = 1;  // of a case's margin, for the error of that size
};
// `cases` holds each case's baselines, and last its new night. Fewer than five cannot tell it.
std::optional<NightShift> shiftOfLastNight(const std::vector<std::vector<RoundTimes>>& cases);

}  // namespace pyro
