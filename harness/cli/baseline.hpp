// Which nights of a store a new night is compared with.
#pragma once

#include "cli/case_flags.hpp"
#include "cli/gate.hpp"
#include "record/store.hpp"

namespace pyro::cli {

// Whether a night answers for a case of the baseline. It does not for another scenario's, or for
// one that its --filter or --shard leaves out.
std::function<bool(const ListedCase&)> scopeOf(const std::vector<Run>& tonight);

struct Baseline {
  std::vector<Run> runs;  // with only the cases in tonight's scope
  // The nights of each case that is in the baseline of tonight's own branch.
  std::map<std::string, size_t> ownNights;
  bool isAccepted = false;           // tonight's branch has a baseline for one of its scenarios
  std::vector<std::string> skipped;  // a sentence on each night that is damaged
  std::vector<std::string> notices;
};

// Fails if the store has baselines, and all are of other GPU models.
void requireBaselineFor(Store& store, const GpuModel& model);

// The `edits` are made in the store too, which is not yet saved.
Baseline loadBaseline(Store& store, const std::vector<Run>& tonight, const CaseFlags& edits,
                      const Gate& gate);

}  // namespace pyro::cli
