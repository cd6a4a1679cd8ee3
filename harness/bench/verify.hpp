#pragma once

#include <set>

#include "base/progress.hpp"
#include "bench/workers.hpp"
#include "record/profile.hpp"
#include "workload/abilities.hpp"

namespace pyro::bench {

struct CheckChoice {
  std::string groups;  // regular expressions
  std::string names;
  bool stopAtFailure = false;
  bool findsFaults = false;  // Each check runs again with instrumented kernels.
};

// Runs the checks in worker processes, so that one which crashes or hangs fails alone.
std::vector<CheckResult> verify(const BuiltInKernels& workload, const Scenario* scenario,
                                const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
                                const std::optional<Profile>& profile, const CheckChoice& choice,
                                Progress& progress);

// The worker for verify().
ItemHandler makeCheckHandler(gpu::Device& device, const Json& job, const FindWorkload& find);

// The shaders of failed checks that no passed check clears.
std::set<std::string> suspects(const std::vector<CheckResult>& results);

}  // namespace pyro::bench
