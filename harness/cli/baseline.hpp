// Which nights of a store a new night is compared with.
#pragma once

#include <set>

#include "cli/case_flags.hpp"
#include "cli/gate.hpp"
#include "record/store.hpp"

namespace pyro::cli {

// The cases of a baseline that a night answers for.
class Scope {
 public:
  // `given` are the scenarios of the command line, of which --filter may have left some out whole.
  Scope(const std::vector<Run>& tonight, const std::vector<Scenario>& given);

  const std::vector<Scenario>& scenarios() const { return scenarios_; }
  bool hasScenario(const std::string& name) const;
  bool isWhole() const { return isWhole_; }
  // It does not cover a case that --filter or --shard leaves out.
  bool covers(const ListedCase& listed) const;

 private:
  std::vector<Scenario> scenarios_;
  Filter filter_;
  std::set<std::string> notChosen_;
  bool isWhole_;
};

struct Baseline {
  // A night of another branch, for a scenario of which tonight's branch has no baseline.
  struct Loan {
    Path folder;
    CaseList cases;
  };

  std::vector<Run> runs;  // with only the cases in tonight's scope
  // The nights of each case that is in the baseline of tonight's own branch.
  std::map<std::string, size_t> ownNights;
  bool isAccepted = false;  // tonight's branch has a baseline for one of its scenarios
  std::vector<Loan> loans;
  std::set<std::string> borrowedScenarios;
  // The cases of the scenarios that were accepted together with tonight's, and did not run.
  std::set<std::string> absentCases;
  std::vector<std::string> skipped;  // a sentence on each night that is damaged
  std::vector<std::string> notices;
};

// Fails if the store has baselines, and all are of other GPU models.
void requireBaselineFor(Store& store, const GpuModel& model);

// `tonight` is one of the night's runs. The `edits` are made in the store too, which is not yet
// saved.
Baseline loadBaseline(Store& store, const Run& tonight, const Scope& scope, const CaseFlags& edits,
                      const Gate& gate);

}  // namespace pyro::cli
