#include <fmt/core.h>

#include <cmath>

#include "analysis/blame.hpp"
#include "analysis/case_checks.hpp"
#include "analysis/time_gate.hpp"
#include "record/figures.hpp"

namespace pyro {
namespace {

double percentOf(double logRatio) {
  return 100 * std::expm1(logRatio);
}

std::string describe(std::string_view timer, const TimeJudgement& judgement) {
  std::string text = fmt::format("{} {:+.1f}%", timer, percentOf(judgement.change));
  if (!judgement.margin) return text + ", from one round";
  return text + fmt::format(" ({:+.1f} to {:+.1f}%)",
                            percentOf(judgement.change - *judgement.margin),
                            std::min(percentOf(judgement.change + *judgement.margin), 9999.0));
}

void noteFrameTime(const TimeJudgement& judgement, double afterMs, CaseComparison& result) {
  result.afterMs = afterMs;
  result.beforeMs = afterMs / std::exp(judgement.change);
  result.changePercent = percentOf(judgement.change);
  if (!judgement.margin) return;
  result.lowPercent = percentOf(judgement.change - *judgement.margin);
  result.highPercent = percentOf(judgement.change + *judgement.margin);
}

Records recordsOf(const std::vector<Measured>& runs) {
  Records records(runs.size());
  std::ranges::transform(runs, records.begin(), &Measured::record);
  return records;
}

std::vector<RoundTimes> timesOfRuns(const std::vector<Measured>& runs, std::string_view timer) {
  std::vector<RoundTimes> times;
  times.reserve(runs.size());
  for (const Measured& each : runs) times.push_back(logRoundTimes(*each.record, timer));
  return times;
}

// The verdict of the undisturbed rounds alone. Inconclusive if a side has fewer than two.
Verdict verdictOfCleanRounds(const Records& before, const CaseRecord& after, std::string_view timer,
                             const TimeGate& gate) {
  const auto clean = [&](CaseRecord record) {
    std::erase_if(record.rounds, std::mem_fn(&Round::disturbed));
    return logRoundTimes(record, timer);
  };
  std::vector<RoundTimes> old;
  for (const CaseRecord* each : before) {
    if (RoundTimes times = clean(*each); times.size() >= 2) old.push_back(std::move(times));
  }
  const RoundTimes now = clean(after);
  return old.empty() || now.size() < 2 ? Verdict::inconclusive : judgeTime(now, old, gate).verdict;
}

// For a time that regressed or improved, unless the device's circumstances explain it.
void noteChange(const std::vector<Measured>& baselines, const Measured& after,
                std::string_view timer, const TimeJudgement& judgement, const TimeGate& gate,
                CaseComparison& result) {
  const Records before = recordsOf(baselines);
  const bool slower = judgement.change > 0;
  const Excuse excuse =
      excuseFor(before, *after.record, slower, after.run->header.device.isSoftware());
  const bool confirmed = excuse.disturbed && verdictOfCleanRounds(before, *after.record, timer,
                                                                  gate) == judgement.verdict;
  if (std::abs(judgement.change) - excuse.logRatio <= gate.threshold && !confirmed) {
    return result.add(Verdict::inconclusive, fmt::format("{}, which {} may explain",
                                                         describe(timer, judgement), excuse.cause));
  }
  result.add(judgement.verdict, describe(timer, judgement));
  if (slower && !result.blamedPass)
    result.blamedPass = blamePass(before, {after.record}, timer, after.run->workload());
}

struct Undecided {
  std::string change;
  std::optional<int> rounds;
};

void noteHardest(const std::vector<Undecided>& undecided, bool oneBaseline,
                 CaseComparison& result) {
  const Undecided hardest = std::ranges::max(
      undecided, {}, [](const Undecided& each) { return each.rounds.value_or(maxRounds + 1); });
  result.roundsToSettle = hardest.rounds;
  result.add(Verdict::inconclusive,
             hardest.change + (hardest.rounds
                                   ? fmt::format("; {} rounds {}should settle it", *hardest.rounds,
                                                 oneBaseline ? "on each side " : "")
                                   : "; no number of rounds would settle it at this threshold"));
}

}  // namespace

Family familyOf(const std::vector<std::vector<Measured>>& cases, const WorkloadInfo& workload) {
  Family family{std::max<size_t>(cases.size(), 1) * workload.timers.size()};
  for (const auto& [timer, meaning, within] : workload.timers) {
    std::vector<std::vector<RoundTimes>> series;
    series.reserve(cases.size());
    for (const std::vector<Measured>& runs : cases) series.push_back(timesOfRuns(runs, timer));
    family.nightNoise[timer] = nightNoiseOf(series);
  }
  return family;
}

void compareTimes(const std::vector<Measured>& before, const Measured& after,
                  const CompareOptions& options, const Family& family, CaseComparison& result) {
  result.passes = passChanges(recordsOf(before), {after.record});
  std::vector<Undecided> undecided;
  for (const auto& [timer, meaning, within] : after.run->workload().timers) {
    const std::vector<RoundTimes> old = timesOfRuns(before, timer);
    RoundTimes now = logRoundTimes(*after.record, timer);
    // Paired with itself, the noisiest run would seem exact.
    if (before.front().run->header.id == after.run->header.id) {
      for (RoundTime& round : now) round.order = 0;
    }
    const double oldMs = std::exp(momentsOfRounds(old.back()).mean);
    const TimeGate gate{thresholdOf(timer, oldMs, options.thresholdPercent, options.floorMs),
                        family.comparisons, family.nightNoise.at(timer),
                        after.run->header.device.isSoftware() ? softwareNoise : 0};
    const TimeJudgement judgement = judgeTime(now, old, gate);
    if (timer == frameTimer) noteFrameTime(judgement, std::exp(momentsOfRounds(now).mean), result);
    if (options.crossDevice) return;
    result.judged = true;
    if (judgement.verdict == Verdict::inconclusive) {
      undecided.push_back({describe(timer, judgement), roundsToSettle(now, old, gate)});
    } else if (judgement.verdict != Verdict::unchanged) {
      noteChange(before, after, timer, judgement, gate, result);
    }
  }
  if (const size_t count = disturbedRounds(*after.record); count > 0) {
    result.add(Verdict::unchanged,
               fmt::format("{} of {} rounds were disturbed", count, after.record->rounds.size()));
  }
  if (!undecided.empty() && result.verdict != Verdict::regressed)
    noteHardest(undecided, before.size() == 1, result);
}

}  // namespace pyro
