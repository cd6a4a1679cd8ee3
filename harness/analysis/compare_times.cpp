#include <fmt/core.h>

#include <cmath>
#include <map>

#include "analysis/case_checks.hpp"
#include "analysis/time_gate.hpp"
#include "record/figures.hpp"

namespace pyro {
namespace {

// A software device shares its processor, on a virtual machine even with work that it cannot see.
// There, two runs of a stage differ by 13% more than their rounds show, as a standard deviation.
constexpr double softwareNoise = 0.15;

double percentOf(double logRatio) {
  return 100 * std::expm1(logRatio);
}

// Roughly how many others the device was shared with, over the rounds. Throttling counts as one.
double disturbanceOf(const CaseRecord& record) {
  double sum = 0;
  for (const Round& round : record.rounds) {
    if (!round.telemetry || !round.disturbed()) continue;
    sum += round.telemetry->busyCores ? *round.telemetry->busyCores
                                      : std::max(1, round.telemetry->otherProcesses.value_or(0));
  }
  return sum / static_cast<double>(record.rounds.size());
}

// The largest change in this direction that disturbances could explain.
double explainedByDisturbance(const std::vector<Measured>& before, const Measured& after,
                              bool slower) {
  const double now = disturbanceOf(*after.record);
  double old = 0;
  for (const Measured& each : before)
    old += disturbanceOf(*each.record) / static_cast<double>(before.size());
  double rivals = slower ? now - old : old - now;
  // A rival moves a software device's threads between cores, which can make them faster too.
  if (after.run->header.device.isSoftware()) rivals = std::max(now, old);
  return rivals > 0.1 ? std::log(1.5 * (1 + rivals)) : 0;
}

// The pass, of those that the timer covers, that has gained the most time.
std::optional<std::string> blame(const std::vector<Measured>& before, const CaseRecord& after,
                                 Timer timer) {
  std::map<std::string, double> oldMs;
  for (const Measured& each : before) {
    for (const PassTime& pass : passTimes(*each.record))
      oldMs[pass.pass] += pass.ms / static_cast<double>(before.size());
  }
  std::optional<std::string> worst;
  double largest = 0;
  for (const PassTime& pass : passTimes(after)) {
    if (!covers(timer, pass.stage) || pass.ms - oldMs[pass.pass] <= largest) continue;
    largest = pass.ms - oldMs[pass.pass];
    worst = pass.pass;
  }
  return worst;
}

std::string describe(Timer timer, const TimeJudgement& judgement) {
  std::string text = fmt::format("{} {:+.1f}%", nameOf(timer), percentOf(judgement.change));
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

std::vector<Moments> momentsOfRuns(const std::vector<Measured>& runs, Timer timer) {
  std::vector<Moments> moments;
  moments.reserve(runs.size());
  for (const Measured& each : runs) moments.push_back(logMoments(*each.record, timer));
  return moments;
}

// The verdict of the undisturbed rounds alone. Inconclusive if a side has fewer than two.
Verdict verdictOfCleanRounds(const std::vector<Measured>& before, const CaseRecord& after,
                             Timer timer, const TimeGate& gate) {
  const auto clean = [&](CaseRecord record) {
    std::erase_if(record.rounds, std::mem_fn(&Round::disturbed));
    return logMoments(record, timer);
  };
  std::vector<Moments> old;
  for (const Measured& each : before) {
    if (const Moments moments = clean(*each.record); moments.count >= 2) old.push_back(moments);
  }
  const Moments now = clean(after);
  return old.empty() || now.count < 2 ? Verdict::inconclusive : judgeTime(now, old, gate).verdict;
}

}  // namespace

Family familyOf(const std::vector<std::vector<Measured>>& cases) {
  Family family{std::max<size_t>(cases.size(), 1) * allTimers.size()};
  for (const Timer timer : allTimers) {
    std::vector<std::vector<Moments>> series;
    series.reserve(cases.size());
    for (const std::vector<Measured>& runs : cases) series.push_back(momentsOfRuns(runs, timer));
    family.nightNoise[static_cast<size_t>(timer)] = poolRunNoise(series);
  }
  return family;
}

void compareTimes(const std::vector<Measured>& before, const Measured& after,
                  const CompareOptions& options, const Family& family, CaseComparison& result) {
  std::vector<std::pair<Timer, TimeJudgement>> undecided;
  for (const Timer timer : allTimers) {
    const std::vector<Moments> old = momentsOfRuns(before, timer);
    const Moments now = logMoments(*after.record, timer);
    const double floor = timer == Timer::frame ? 0 : options.floorMs / std::exp(old.back().mean);
    const TimeGate gate{std::log1p(std::max(options.thresholdPercent / 100, floor)),
                        family.comparisons, family.nightNoise[static_cast<size_t>(timer)],
                        after.run->header.device.isSoftware() ? softwareNoise : 0};
    const TimeJudgement judgement = judgeTime(now, old, gate);
    if (timer == Timer::frame) noteFrameTime(judgement, std::exp(now.mean), result);
    if (options.crossDevice) return;

    const bool slower = judgement.change > 0;
    if (judgement.verdict == Verdict::unchanged) continue;
    if (judgement.verdict == Verdict::inconclusive) {
      undecided.emplace_back(timer, judgement);
    } else if (std::abs(judgement.change) < explainedByDisturbance(before, after, slower) &&
               verdictOfCleanRounds(before, *after.record, timer, gate) != judgement.verdict) {
      result.add(Verdict::inconclusive,
                 describe(timer, judgement) + ", which the disturbed rounds may explain");
    } else {
      result.add(judgement.verdict, describe(timer, judgement));
      if (slower && !result.blamedPass) result.blamedPass = blame(before, *after.record, timer);
    }
  }
  if (const size_t count = disturbedRounds(*after.record); count > 0) {
    result.add(Verdict::unchanged,
               fmt::format("{} of {} rounds were disturbed", count, after.record->rounds.size()));
  }
  if (undecided.empty() || result.verdict == Verdict::regressed) return;
  const auto& [timer, hardest] = *std::ranges::max_element(undecided, {}, [](const auto& each) {
    return each.second.roundsToSettle.value_or(maxRounds + 1);
  });
  result.roundsToSettle = hardest.roundsToSettle;
  result.add(Verdict::inconclusive,
             describe(timer, hardest) +
                 (hardest.roundsToSettle
                      ? fmt::format("; {} rounds {}should settle it", *hardest.roundsToSettle,
                                    before.size() == 1 ? "on each side " : "")
                      : "; no number of rounds would settle it at this threshold"));
}

}  // namespace pyro
