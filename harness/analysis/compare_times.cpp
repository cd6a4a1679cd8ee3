#include <fmt/core.h>

#include <cmath>

#include "analysis/blame.hpp"
#include "analysis/case_checks.hpp"
#include "analysis/time_gate.hpp"
#include "record/figures.hpp"

namespace pyro {
namespace {

// A boosting card's clock wanders this much from night to night.
const double routineClockChange = std::log(1.06);

double percentOf(double logRatio) {
  return 100 * std::expm1(logRatio);
}

std::string describe(const GatedTime& time, const TimeJudgement& judgement) {
  std::string text = fmt::format("{} {:+.1f}%", time.name, percentOf(judgement.change));
  if (!judgement.margin) return text + ", from one round";
  const double highestShown = std::max(9999.0, 10 * percentOf(judgement.change));
  return text +
         fmt::format(" ({:+.1f} to {:+.1f}%)", percentOf(judgement.change - *judgement.margin),
                     std::min(percentOf(judgement.change + *judgement.margin), highestShown));
}

Records recordsOf(const std::vector<Measured>& runs) {
  Records records(runs.size());
  std::ranges::transform(runs, records.begin(), &Measured::record);
  return records;
}

std::vector<RoundTimes> timesOf(const Records& records, const GatedTime& time) {
  std::vector<RoundTimes> times;
  times.reserve(records.size());
  for (const CaseRecord* each : records) times.push_back(logRoundTimes(*each, time));
  return times;
}

// The timers, and the passes that every one of the records has.
std::vector<GatedTime> gatedTimesOf(const Records& records, const WorkloadInfo& workload) {
  std::vector<GatedTime> times;
  times.reserve(workload.timers.size());
  for (const Timer& timer : workload.timers) times.push_back({timer.name});
  for (const GatedTime& pass : gatedPassesOf(*records.front())) {
    const auto hasIt = [&](const CaseRecord* each) {
      return std::ranges::count(gatedPassesOf(*each), pass) > 0;
    };
    if (std::ranges::all_of(records, hasIt)) times.push_back(pass);
  }
  return times;
}

// One time of one case, set against its baselines.
struct TimeChange {
  TimeJudgement judgement;
  Excuse excuse;
  TimeGate gate;
  std::vector<RoundTimes> before;
  RoundTimes after;

  bool isDecided() const { return judgement.verdict != Verdict::inconclusive; }
  bool hasMoved() const { return isDecided() && judgement.verdict != Verdict::unchanged; }
  bool isExcused() const { return std::abs(judgement.change) - excuse.logRatio <= gate.threshold; }
  bool isSurelySlower() const { return judgement.verdict == Verdict::regressed && !isExcused(); }
};

class TimeJudge {
 public:
  TimeJudge(const std::vector<Measured>& before, const Measured& after,
            const CompareOptions& options, const Family& family)
      : before_(recordsOf(before)),
        after_(*after.record),
        options_(options),
        family_(family),
        isSoftware_(after.run->header.device.isSoftware()),
        isSameRun_(before.front().run->header.id == after.run->header.id) {}

  // The undisturbed rounds have the last word if they decide it, or are at least half of all.
  TimeChange judge(const GatedTime& time) const {
    TimeChange all = judgeRounds(before_, after_, time);
    if (all.judgement.verdict == Verdict::unchanged) return all;
    std::vector<CaseRecord> calmRecords;
    size_t dropped = disturbedRounds(after_);
    for (const CaseRecord* each : before_) {
      dropped += disturbedRounds(*each);
      if (hasCalmRounds(*each)) calmRecords.push_back(calmPartOf(*each));
    }
    if (dropped == 0 || calmRecords.empty() || !hasCalmRounds(after_)) return all;
    Records calmBefore;
    for (const CaseRecord& each : calmRecords) calmBefore.push_back(&each);
    TimeChange calm = judgeRounds(calmBefore, calmPartOf(after_), time);
    const bool isSure = all.hasMoved() && !all.isExcused();
    const bool areEnough = 2 * calm.after.size() >= all.after.size();
    return calm.isDecided() || (areEnough && !isSure) ? calm : all;
  }

  // Whether a slowdown that raises no alarm must still keep the exit code from being 0. The load on
  // a software device's processor is measured, and changes in any ordinary night.
  bool isSuspect(const TimeChange& change) const {
    const TimeJudgement& judgement = change.judgement;
    if (judgement.verdict != Verdict::regressed && !judgement.isProbablySlower) return false;
    if (!change.isExcused()) return true;
    return !isSoftware_ && (change.excuse.disturbed || judgement.change > routineClockChange);
  }

 private:
  static bool hasCalmRounds(const CaseRecord& record) {
    return record.rounds.size() >= disturbedRounds(record) + 2;
  }

  static CaseRecord calmPartOf(CaseRecord record) {
    std::erase_if(record.rounds, std::mem_fn(&Round::disturbed));
    return record;
  }

  TimeChange judgeRounds(const Records& before, const CaseRecord& after,
                         const GatedTime& time) const {
    TimeChange change{.before = timesOf(before, time), .after = logRoundTimes(after, time)};
    // Paired with itself, the noisiest run would seem exact.
    if (isSameRun_) {
      for (RoundTime& round : change.after) round.order = 0;
    }
    const double oldMs = std::exp(momentsOfRounds(change.before.back()).mean);
    change.gate = {
        .threshold = thresholdOf(time, oldMs, options_.thresholdPercent, options_.floorMs),
        .comparisons = family_.comparisons,
        .unseenNoise = isSoftware_ ? softwareNoise : 0,
        .suspects = time.isFrame() ? family_.cases : family_.comparisons};
    if (family_.nightNoise.contains(time)) {
      change.gate.nightNoise = family_.nightNoise.at(time);
      change.gate.shift = family_.shifts.at(time);
    }
    change.judgement = judgeTime(change.after, change.before, change.gate);
    change.excuse = excuseFor(before, after, change.judgement.change > 0, isSoftware_);
    return change;
  }

  Records before_;
  const CaseRecord& after_;
  const CompareOptions& options_;
  const Family& family_;
  bool isSoftware_;
  bool isSameRun_;
};

void noteFrameTime(const TimeChange& frame, CaseComparison& result) {
  const TimeJudgement& judgement = frame.judgement;
  const double afterMs = std::exp(momentsOfRounds(frame.after).mean);
  result.afterMs = afterMs;
  result.beforeMs = afterMs / std::exp(judgement.change);
  result.changePercent = percentOf(judgement.change);
  if (!judgement.margin) return;
  result.lowPercent = percentOf(judgement.change - *judgement.margin);
  result.highPercent = percentOf(judgement.change + *judgement.margin);
}

struct Undecided {
  std::string change;
  std::optional<int> rounds;
  bool isSuspect;
};

// Of those that have probably regressed, if any has.
void noteHardest(const std::vector<Undecided>& undecided, bool oneBaseline,
                 CaseComparison& result) {
  const Undecided hardest = std::ranges::max(undecided, {}, [](const Undecided& each) {
    return std::pair(each.isSuspect, each.rounds.value_or(maxRounds + 1));
  });
  result.roundsToSettle = hardest.rounds;
  result.add(Verdict::inconclusive,
             hardest.change + (hardest.rounds
                                   ? fmt::format("; {} rounds {}should settle it", *hardest.rounds,
                                                 oneBaseline ? "on each side " : "")
                                   : "; no number of rounds would settle it at this threshold"));
}

}  // namespace

Family familyOf(const std::vector<std::vector<Measured>>& cases, const WorkloadInfo& workload) {
  using Cases = std::vector<std::vector<RoundTimes>>;
  std::map<GatedTime, std::map<std::vector<const Run*>, Cases>> byNights;
  size_t comparisons = 0;
  for (const std::vector<Measured>& runs : cases) {
    const Records records = recordsOf(runs);
    std::vector<const Run*> nights(runs.size());
    std::ranges::transform(runs, nights.begin(), &Measured::run);
    for (const GatedTime& time : gatedTimesOf(records, workload)) {
      byNights[time][nights].push_back(timesOf(records, time));
      ++comparisons;
    }
  }
  Family family{std::max<size_t>(cases.size(), 1), std::max<size_t>(comparisons, 1)};
  for (const auto& [time, groups] : byNights) {
    Cases all;
    for (const auto& [nights, group] : groups) all.insert(all.end(), group.begin(), group.end());
    family.shifts[time] = shiftOfLastNight(all);
    // Only cases that were accepted together show how a night moves them all.
    Cases together = std::ranges::max_element(groups, {}, [](const auto& group) {
                       return std::pair(group.first.size(), group.second.size());
                     })->second;
    for (std::vector<RoundTimes>& nights : together) nights.pop_back();
    family.nightNoise[time] = nightNoiseOf(together);
  }
  return family;
}

void compareTimes(const std::vector<Measured>& before, const Measured& after,
                  const CompareOptions& options, const Family& family, CaseComparison& result) {
  const WorkloadInfo& workload = after.run->workload();
  const Records old = recordsOf(before);
  Records all = old;
  all.push_back(after.record);
  result.passes = passChanges(old, {after.record});
  const TimeJudge judge(before, after, options, family);
  std::vector<Undecided> undecided;
  for (const GatedTime& time : gatedTimesOf(all, workload)) {
    const TimeChange change = judge.judge(time);
    const std::string text = describe(time, change.judgement);
    if (time.isFrame()) noteFrameTime(change, result);
    if (options.crossDevice) return;
    result.judged = true;
    const bool isSuspect = judge.isSuspect(change);
    result.isSuspect = result.isSuspect || isSuspect;
    result.wantsRounds = result.wantsRounds || isSuspect;
    result.times[time] = {change.judgement.change, change.isSurelySlower(), isSuspect, text};
    if (!change.isDecided()) {
      undecided.push_back(
          {text, roundsToSettle(change.after, change.before, change.gate), isSuspect});
    } else if (change.hasMoved() && change.isExcused()) {
      result.add(Verdict::inconclusive,
                 fmt::format("{}, which {} may explain", text, change.excuse.cause));
    } else if (change.hasMoved()) {
      result.add(change.judgement.verdict, text, Aspect::time);
      if (change.judgement.change > 0 && !result.blamedPass)
        result.blamedPass =
            time.isPass ? time.name : blamePass(old, {after.record}, time.name, workload);
    }
  }
  if (const size_t count = disturbedRounds(*after.record); count > 0) {
    result.add(Verdict::unchanged,
               fmt::format("{} of {} rounds were disturbed", count, after.record->rounds.size()));
  }
  if (!undecided.empty() && result.verdict != Verdict::regressed)
    noteHardest(undecided, before.size() == 1, result);
}

void compareTimesOfRedefined(const Measured& before, const Measured& after,
                             const CompareOptions& options, const Family& family,
                             CaseComparison& result) {
  const TimeJudge judge({before}, after, options, family);
  const GatedTime frame{std::string(frameTimer)};
  const TimeChange change = judge.judge(frame);
  const std::string text = describe(frame, change.judgement);
  result.times[frame] = {change.judgement.change, change.isSurelySlower(), judge.isSuspect(change),
                         text};
  if (!judge.isSuspect(change)) return;
  result.suspect(text + ", which that change may explain");
  result.wantsRounds = !change.isDecided() || change.isExcused();
}

}  // namespace pyro
