// Rounds of an old and a new version in turn, so that a drift of the machine favours neither.
#pragma once

#include "base/filter.hpp"
#include "cli/console.hpp"
#include "cli/run_job.hpp"

namespace pyro::cli {

// One version of one scenario.
class Side {
 public:
  virtual ~Side() = default;

  virtual Path folder() const = 0;
  // Brings its run up to these rounds.
  virtual void measure(const MeasureSettings& rounds, Progress& progress) = 0;
  virtual void report() const {}
};

// The job runs within this program. It must have been prepared.
std::unique_ptr<Side> sideOf(RunJob job, const Path& folder);

class Alternation {
 public:
  // `old` is null for a scenario that only the new version has. Both follow the rounds of
  // `measure`.
  void add(std::unique_ptr<Side> old, std::unique_ptr<Side> fresh, const MeasureSettings& measure);

  // `afterFirstRound` gets the two runs of each scenario that has both.
  void takePlannedRounds(
      const std::function<void(const Run& old, const Run& fresh)>& afterFirstRound);
  // Doubles the rounds of the scenarios with such a case. They are whole rounds, which can be
  // compared in pairs. It returns false if none of them may have more.
  bool addRounds(const Filter& isUndecided);

  std::vector<Run> oldRuns() const { return runsOf(&Pair::old); }
  std::vector<Run> freshRuns() const { return runsOf(&Pair::fresh); }
  void report() const;

 private:
  struct Pair {
    std::unique_ptr<Side> old;
    std::unique_ptr<Side> fresh;
    MeasureSettings measure;
    int wholeRounds = measure.rounds;
  };

  std::vector<Run> runsOf(std::unique_ptr<Side> Pair::*side) const;
  static bool wantsMore(const Pair& pair);
  void takeRound(const Pair& pair, int round, const MeasureSettings& rounds, double fraction);

  std::vector<Pair> pairs_;
  ConsoleProgress progress_;
};

}  // namespace pyro::cli
