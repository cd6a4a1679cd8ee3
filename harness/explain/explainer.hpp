// Explains cases in a worker process.
#pragma once

#include "base/progress.hpp"
#include "bench/workers.hpp"
#include "record/run.hpp"

namespace pyro::explain {

struct Job {
  Scenario scenario;
  std::optional<Profile> profile;
  std::optional<int> lanes;  // It is missing for those of the device.
  bool wantsLines = true;
};

// An object for each case. It has the `case`, and its `status` with a `reason`. If it ran, it also
// has the `ceilings`, a record for each row of its `passes`, `lines` and `faults`, the `gaps` in
// what was counted, and the `listings` that its modules hold.
JsonArray explainCases(const Job& job, const std::vector<Case>& cases,
                       const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
                       Progress& progress);

bench::ItemHandler makeExplainHandler(gpu::Device& device, const Json& job,
                                      const FindWorkload& find);

// Measures memory_bound_share for the cases of a finished run of which a claim asks it.
void measureClaimedBounds(Run& run, const gpu::DeviceOptions& options,
                          const gpu::DeviceInfo& device, Progress& progress);

}  // namespace pyro::explain
