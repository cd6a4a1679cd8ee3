#pragma once

// Whether one time has changed. Everything here is a logarithm of milliseconds or of a ratio.

#include "analysis/verdict.hpp"
#include "record/statistics.hpp"

namespace pyro {

// The chance, over all the comparisons of a night, that an interval misses the truth.
inline constexpr double familyRisk = 0.01;

struct TimeGate {
  double threshold = 0;
  size_t comparisons = 1;
  RunNoise nightNoise{};
  // Noise between runs that their rounds cannot show, as a standard deviation.
  double unseenNoise = 0;
};

struct TimeJudgement {
  Verdict verdict = Verdict::inconclusive;
  double change = 0;
  std::optional<double> margin{};
  // For an inconclusive one: the rounds on each side that would settle it, if any number would.
  std::optional<int> roundsToSettle{};
};

TimeJudgement judgeTime(const Moments& after, const std::vector<Moments>& before,
                        const TimeGate& gate);

}  // namespace pyro
