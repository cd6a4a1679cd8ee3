#pragma once

#include <set>

#include "base/progress.hpp"
#include "bench/workers.hpp"
#include "record/profile.hpp"

namespace pyro::bench {

struct CheckResult {
  std::string name;
  std::optional<double> error;  // none if it is not finite, or the check has a fault
  std::optional<double> bound;
  std::string fault;                 // why it could not be measured, such as a crash
  std::vector<std::string> shaders;  // the files of the kernels that it ran
  bool knownAnswer = false;

  bool passed() const { return error && error <= bound; }
};

struct CheckChoice {
  std::string groups;  // regular expressions
  std::string names;
  bool stopAtFailure = false;
};

// Runs the checks in worker processes, so that one which crashes or hangs fails alone.
std::vector<CheckResult> verify(const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
                                const std::optional<Profile>& profile, const CheckChoice& choice,
                                Progress& progress);

// The worker for verify().
ItemHandler makeCheckHandler(gpu::Device& device, const Json& job);

// The shaders of failed checks that no passed check clears.
std::set<std::string> suspects(const std::vector<CheckResult>& results);

}  // namespace pyro::bench
