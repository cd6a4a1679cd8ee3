#pragma once

#include <functional>
#include <set>

#include "base/progress.hpp"
#include "gpu/device.hpp"
#include "record/profile.hpp"

namespace pyro::bench {

struct CheckResult {
  std::string name;
  double error = 0;
  double bound = 0;
  std::set<std::string> shaders;  // the files of the kernels that it ran
  bool knownAnswer = false;

  bool passed() const { return error <= bound; }
};

// Runs the groups of checks in whose names `filter` is found.
std::vector<CheckResult> verify(gpu::Device& device, const std::optional<Profile>& profile,
                                const std::string& filter, Progress& progress);

// The shaders of failed checks that no passed check clears.
std::set<std::string> suspects(const std::vector<CheckResult>& results);

}  // namespace pyro::bench
