#pragma once

// One verdict over time, picture and accuracy.

#include <set>

#include "analysis/blame.hpp"
#include "analysis/claims.hpp"
#include "analysis/verdict.hpp"
#include "record/stopping_rule.hpp"

namespace pyro {

struct CompareOptions {
  double thresholdPercent = 1;
  double floorMs = defaultFloorMs;
  double frameTolerance = 4;  // see FrameDifference
  bool frames = true;
  bool crossDevice = false;
};

struct ChangedFrame {
  Path before;
  Path after;
  int step = 0;
};

// In what a case can regress. Its `status` is whether it runs at all.
enum class Aspect { time, memory, status, results };

// The frame, a stage or a dispatch.
struct JudgedTime {
  double logRatio = 0;
  bool isSurelySlower = false;
  bool isProbablySlower = false;
  std::string description;
};

struct CaseComparison {
  std::string name;
  Verdict verdict = Verdict::unchanged;
  // Of the frame time. The interval is the one that its verdict rests on.
  std::optional<double> beforeMs{};
  std::optional<double> afterMs{};
  std::optional<double> changePercent{};
  std::optional<double> lowPercent{};
  std::optional<double> highPercent{};
  std::optional<std::string> blamedPass{};
  std::optional<int> roundsToSettle{};
  std::vector<std::string> reasons{};
  std::vector<ChangedFrame> changedFrames{};
  std::vector<PassChange> passes{};
  std::map<GatedTime, JudgedTime> times{};
  std::set<Aspect> regressedIn{};
  bool judged = false;       // its time was set against a baseline's
  bool redefined = false;    // its scene or settings changed
  bool isSuspect = false;    // something about it is probably wrong, whether or not that is proven
  bool wantsRounds = false;  // that is a time, so more rounds may settle it

  // It has probably regressed, but the comparison cannot say so.
  bool isUnsettled() const { return isSuspect && verdict == Verdict::inconclusive; }

  void add(Verdict finding, std::string reason, Aspect aspect = Aspect::results) {
    if (finding == Verdict::regressed) regressedIn.insert(aspect);
    verdict = std::min(verdict, finding);
    reasons.push_back(std::move(reason));
  }

  void suspect(std::string reason) {
    isSuspect = true;
    add(Verdict::inconclusive, std::move(reason));
  }
};

// A budget, or a claim whose verdict is no longer that of the last baseline.
struct ClaimComparison {
  ClaimResult now;
  std::optional<ClaimVerdict> before{};
};

struct Comparison {
  Verdict verdict = Verdict::unchanged;
  CompareOptions options;
  std::vector<std::string> notices;
  std::vector<CaseComparison> cases;
  std::vector<ClaimComparison> claims;
  std::vector<const Run*> baselines;
  std::vector<const Run*> fresh;  // one for each scenario

  size_t judged() const {
    return static_cast<size_t>(std::ranges::count(cases, true, &CaseComparison::judged));
  }
  size_t unsettled() const {
    return static_cast<size_t>(std::ranges::count_if(cases, &CaseComparison::isUnsettled));
  }
  // For a case of the baseline that belongs to no scenario that ran.
  void addMissing(const std::string& name, const std::string& advice);
  // The cases that are worth timing again. There are none once another case has regressed.
  std::vector<std::string> casesToRetime() const;
};

// Times are compared with all the baselines, and all else with the first in which the case was ok.
// `fresh` has a run for each scenario of a suite. The result points to the runs.
Comparison compareRuns(const std::vector<Run>& baselines, std::span<const Run> fresh,
                       const CompareOptions& options);
inline Comparison compareRuns(const std::vector<Run>& baselines, const Run& fresh,
                              const CompareOptions& options) {
  return compareRuns(baselines, std::span(&fresh, 1), options);
}

}  // namespace pyro
