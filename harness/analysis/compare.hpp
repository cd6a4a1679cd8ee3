#pragma once

// One verdict over time, picture and accuracy.

#include "analysis/verdict.hpp"
#include "record/run.hpp"

namespace pyro {

struct CompareOptions {
  double thresholdPercent = 1;
  double floorMs = 0.02;      // a stage may change by this much, however small it is
  double frameTolerance = 4;  // see FrameDifference
  bool frames = true;
  bool crossDevice = false;
};

struct ChangedFrame {
  Path before;
  Path after;
};

struct CaseComparison {
  std::string name;
  Verdict verdict = Verdict::unchanged;
  // Of the frame time. The interval is corrected for the number of comparisons.
  std::optional<double> beforeMs{};
  std::optional<double> afterMs{};
  std::optional<double> changePercent{};
  std::optional<double> lowPercent{};
  std::optional<double> highPercent{};
  std::optional<std::string> blamedPass{};
  std::optional<int> roundsToSettle{};
  std::vector<std::string> reasons{};
  std::vector<ChangedFrame> changedFrames{};

  void add(Verdict finding, std::string reason) {
    verdict = std::min(verdict, finding);
    reasons.push_back(std::move(reason));
  }
};

struct Comparison {
  Verdict verdict = Verdict::unchanged;
  CompareOptions options;
  std::vector<std::string> notices;
  std::vector<CaseComparison> cases;
};

// Times are compared with all the baselines, and all else with the first in which the case was ok.
Comparison compareRuns(const std::vector<Run>& baselines, const Run& fresh,
                       const CompareOptions& options);

}  // namespace pyro
