#include "analysis/time_gate.hpp"

#include <algorithm>

namespace pyro {
namespace {

Estimate changeOf(const Moments& after, const std::vector<Moments>& before, const TimeGate& gate) {
  constexpr double asIfKnown = 1e6;
  return differenceFromRuns(after, before, gate.nightNoise)
      .addError(gate.unseenNoise * gate.unseenNoise, asIfKnown);
}

// Bonferroni's correction.
double marginOf(const Estimate& change, const TimeGate& gate) {
  return change.margin(familyRisk / static_cast<double>(gate.comparisons));
}

Verdict verdictOn(double change, double margin, double threshold) {
  if (change > threshold && change - margin > 0) return Verdict::regressed;
  if (change < -threshold && change + margin < 0) return Verdict::improved;
  return change + margin < threshold ? Verdict::unchanged : Verdict::inconclusive;
}

// If the change and the spread stayed as they are.
std::optional<int> roundsToSettle(Moments after, std::vector<Moments> before,
                                  const TimeGate& gate) {
  const double present = after.count;
  for (const int rounds : {5, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1000}) {
    if (rounds <= present) continue;
    after.count = rounds;
    if (before.size() == 1) before.front().count = std::max<double>(before.front().count, rounds);
    const Estimate change = changeOf(after, before, gate);
    if (verdictOn(change.value(), marginOf(change, gate), gate.threshold) != Verdict::inconclusive)
      return rounds;
  }
  return std::nullopt;
}

}  // namespace

TimeJudgement judgeTime(const Moments& after, const std::vector<Moments>& before,
                        const TimeGate& gate) {
  const Estimate change = changeOf(after, before, gate);
  // One round says nothing of the spread, so the advice is the usual number.
  if (!change.hasError()) return {.change = change.value(), .roundsToSettle = 5};
  const double margin = marginOf(change, gate);
  const Verdict verdict = verdictOn(change.value(), margin, gate.threshold);
  return {verdict, change.value(), margin,
          verdict == Verdict::inconclusive ? roundsToSettle(after, before, gate) : std::nullopt};
}

}  // namespace pyro
