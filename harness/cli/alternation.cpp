#include "cli/alternation.hpp"

#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "record/stopping_rule.hpp"

namespace pyro::cli {
namespace {

class JobSide : public Side {
 public:
  JobSide(RunJob job, const Path& folder) : job_(std::move(job)) { job_.begin(folder); }

  Path folder() const override { return job_.run().folder; }

  void measure(const MeasureSettings& rounds, Progress& progress) override {
    job_.planRounds(rounds);
    job_.measure(progress);
  }

  void report() const override { job_.report(); }

 private:
  RunJob job_;
};

// A side only knows of its one round, so the share that is done comes from outside.
class SideProgress : public Progress {
 public:
  SideProgress(Progress& whole, double fraction, const char* side)
      : whole_(whole), fraction_(fraction), side_(side) {}

  void update(double /*fraction*/, std::string_view activity) override {
    whole_.update(fraction_, side_ + std::string(activity));
  }
  void notice(std::string_view message) override { whole_.notice(side_ + std::string(message)); }

 private:
  Progress& whole_;
  double fraction_;
  std::string side_;
};

// Every case is timed until it has so many rounds, and none is timed more often.
MeasureSettings wholeRounds(int count) {
  return {.rounds = count, .until = 0};
}

}  // namespace

std::unique_ptr<Side> sideOf(RunJob job, const Path& folder) {
  return std::make_unique<JobSide>(std::move(job), folder);
}

void Alternation::add(std::unique_ptr<Side> old, std::unique_ptr<Side> fresh,
                      const MeasureSettings& measure) {
  pairs_.push_back({std::move(old), std::move(fresh), measure});
}

void Alternation::takePlannedRounds(
    const std::function<void(const Run& old, const Run& fresh)>& afterFirstRound) {
  double planned = 0;
  for (const Pair& pair : pairs_) planned += pair.measure.rounds;
  double done = 0;
  for (const Pair& pair : pairs_) {
    for (int round = 1; round <= maxRounds; ++round) {
      const bool isPlanned = round <= pair.measure.rounds;
      if (!isPlanned && !wantsMore(pair)) break;
      MeasureSettings rounds = isPlanned ? wholeRounds(round) : pair.measure;
      if (!isPlanned) rounds.maxRounds = round;
      takeRound(pair, round, rounds, done / planned);
      done += isPlanned ? 1 : 0;
      if (round == 1 && pair.old)
        afterFirstRound(loadRun(pair.old->folder(), findWorkload),
                        loadRun(pair.fresh->folder(), findWorkload));
    }
  }
  progress_.erase();
}

bool Alternation::addRounds(const Filter& isUndecided) {
  bool hasAdded = false;
  for (Pair& pair : pairs_) {
    const RunHeader header = loadRunWithoutJournal(pair.fresh->folder(), findWorkload).header;
    if (std::ranges::none_of(header.caseNames, isUndecided)) continue;
    for (const int target = roundsAfterRetiming(pair.wholeRounds, pair.measure);
         pair.wholeRounds < target;) {
      const int round = ++pair.wholeRounds;
      takeRound(pair, round, wholeRounds(round), (round - 1.0) / target);
      hasAdded = true;
    }
  }
  progress_.erase();
  return hasAdded;
}

void Alternation::report() const {
  for (const Pair& pair : pairs_) {
    if (pair.old) pair.old->report();
    pair.fresh->report();
  }
}

std::vector<Run> Alternation::runsOf(std::unique_ptr<Side> Pair::*side) const {
  std::vector<Run> runs;
  for (const Pair& pair : pairs_) {
    if (pair.*side) runs.push_back(loadFinishedRun((pair.*side)->folder(), findWorkload));
  }
  return runs;
}

bool Alternation::wantsMore(const Pair& pair) {
  const auto sideWantsMore = [&](const Side* side) {
    return side && std::ranges::any_of(loadRun(side->folder(), findWorkload).cases,
                                       [&](const CaseRecord& each) {
                                         return wantsAnotherRound(each, pair.measure);
                                       });
  };
  return sideWantsMore(pair.old.get()) || sideWantsMore(pair.fresh.get());
}

// The order is old, new, new, old, old, new and so on.
void Alternation::takeRound(const Pair& pair, int round, const MeasureSettings& rounds,
                            double fraction) {
  for (const bool isOld : {round % 2 == 1, round % 2 == 0}) {
    SideProgress progress(progress_, fraction, isOld ? "old: " : "new: ");
    if (const auto& side = isOld ? pair.old : pair.fresh) side->measure(rounds, progress);
  }
}

}  // namespace pyro::cli
