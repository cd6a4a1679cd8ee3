#include "record/stopping_rule.hpp"

#include <cmath>

namespace pyro {

double thresholdOf(const GatedTime& time, double ms, double percent, double floorMs) {
  return std::log1p(std::max(percent / 100, time.isFrame() ? 0 : floorMs / ms));
}

bool isPrecise(const Moments& logTimes, double threshold) {
  if (logTimes.count < 2) return false;
  // The 95% bound on the difference of two such runs stays under the threshold 99 times in 100.
  const double freedom = logTimes.count - 1;
  const double reach = studentQuantile(0.05, freedom) + studentQuantile(0.01, freedom);
  return reach * std::sqrt(2 * logTimes.variance / logTimes.count) <= threshold;
}

bool canBeGated(const CaseRecord& record, double percent, double floorMs) {
  if (record.rounds.empty()) return false;
  std::vector<GatedTime> gated = gatedPassesOf(record);
  for (const auto& timed : record.rounds.front().frames) gated.push_back({timed.first});
  return std::ranges::all_of(gated, [&](const GatedTime& time) {
    const Moments times = momentsOf(logarithms(roundTimes(record, time)));
    return isPrecise(times, thresholdOf(time, std::exp(times.mean), percent, floorMs));
  });
}

int roundsAfterRetiming(int count, const MeasureSettings& measure) {
  constexpr int fewest = 5;
  return std::max(
      count, std::min(std::max(2 * count, fewest), measure.maxRounds.value_or(defaultMaxRounds)));
}

bool wantsAnotherRound(int count, const MeasureSettings& measure,
                       const std::function<bool()>& precise) {
  if (count < measure.rounds) return true;
  if (measure.until.value_or(0) == 0 || count >= measure.maxRounds.value_or(defaultMaxRounds))
    return false;
  int look = measure.rounds;
  while (look < count) look += (look + 1) / 2;
  return count < look || !precise();
}

bool wantsAnotherRound(const CaseRecord& record, const MeasureSettings& measure) {
  return record.status() == Status::ok &&
         wantsAnotherRound(static_cast<int>(record.rounds.size()), measure,
                           [&] { return canBeGated(record, measure.until.value_or(0)); });
}

}  // namespace pyro
