#pragma once

// Whether one time has changed. Everything here is a logarithm of milliseconds or of a ratio.

#include "analysis/noise.hpp"
#include "analysis/verdict.hpp"

namespace pyro {

// The chance of a false alarm anywhere in a night.
inline constexpr double alarmRisk = 0.001;
// The chance that a time which has slowed by just the threshold is found unchanged. A night is
// unchanged only if each of its times is, so this needs no correction for their number.
inline constexpr double missRisk = 0.05;

// The chance that the frame of some unchanged case is thought to be probably slower. Stages have as
// much again. It may be this high because such a case is timed again.
inline constexpr double suspicionRisk = 0.05;

struct TimeGate {
  double threshold = 0;
  size_t comparisons = 1;
  NightNoise nightNoise{};
  // Noise between runs that their rounds cannot show, as a standard deviation.
  double unseenNoise = 0;
  size_t suspects = 1;  // the times that share the suspicionRisk
  std::optional<NightShift> shift{};
};

struct TimeJudgement {
  Verdict verdict = Verdict::inconclusive;
  double change = 0;
  // The one that the verdict rests on: wide for an alarm, and narrow for `unchanged`.
  std::optional<double> margin{};
  // It is inconclusive, but slower by more than the threshold and by more than chance explains.
  bool isProbablySlower = false;
};

// Paired by round where the runs had the same orders, and unpaired too. The clearer result stands.
// `before` starts with the night that was accepted.
TimeJudgement judgeTime(const RoundTimes& after, const std::vector<RoundTimes>& before,
                        const TimeGate& gate);

// The rounds that would give a verdict if the change and the spread stayed as they are, if any
// would.
std::optional<int> roundsToSettle(const RoundTimes& after, const std::vector<RoundTimes>& before,
                                  const TimeGate& gate);

}  // namespace pyro
