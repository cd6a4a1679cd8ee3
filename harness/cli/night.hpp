#pragma once

#include "cli/baseline.hpp"

namespace pyro::cli {

// The files that a night adds to its run, beside gate/.
inline constexpr std::array nightFiles{"trend.html", "history.csv"};

// A night that was measured, and what becomes of it. The store is locked while it lives.
class Night {
 public:
  // `folder` holds tonight's run or suite, and `given` are the scenarios of the command line.
  Night(const Path& store, const Path& folder, const std::vector<Scenario>& given, const Gate& gate,
        CaseFlags edits);

  size_t rounds() const;
  // Those that have probably regressed, and can have more rounds.
  std::vector<std::string> casesToRetime();

  // Each keeps the night in the store, unless the comparison refuses it. `outcome` is the exit code
  // of its run.
  ExitCode accept(ExitCode outcome);
  // A night that was timed again had something amiss, and adds only new cases to the baseline.
  ExitCode judge(ExitCode outcome, bool wasRetimed);

 private:
  Comparison compare();
  // Whether a scenario is new while another of its suite did not run, which looks like a rename.
  bool mayHaveBeenRenamed() const;
  void keepAndWriteTrend();
  void replaceBaseline();
  // Returns false if a new case may have had a baseline that is damaged.
  bool growBaseline(const Comparison& comparison, bool isQuiet);
  bool canAllBeGated() const;

  std::vector<Run> runs_;
  Scope scope_;
  Store store_;
  Path folder_;
  const Gate& gate_;
  CaseFlags edits_;
  GpuModel model_ = runs_.front().header.device.model();
  std::string branch_;
  Baseline baseline_;
};

}  // namespace pyro::cli
