#pragma once

// What the groups of checks share.

#include "base/half.hpp"
#include "bench/verify/verify.hpp"
#include "sim/simulation.hpp"

namespace pyro::bench {

// Collects the results of one group of checks.
class Checker {
 public:
  Checker(gpu::Device& device, const std::optional<Profile>& profile, std::string group,
          std::vector<CheckResult>& results)
      : device_(device), profile_(profile), group_(std::move(group)), results_(results) {}

  gpu::Device& device() { return device_; }
  gpu::Tunings tunings(const Setup& setup) const;
  std::unique_ptr<sim::Simulation> simulation(const Setup& setup);

  void noteDispatch(const gpu::Dispatch& dispatch);
  // Forgets the kernels that have run, because they only set the check up.
  void forgetKernels() { shaders_.clear(); }
  // A result of the kernels that have run since the last one. Without any, there is none.
  void report(std::string_view name, double error, double bound);

  // The error of a filtered sample, relative to the difference between neighbouring cells: each of
  // the three weights has only so many bits.
  double filterError() const;

 private:
  gpu::Device& device_;
  const std::optional<Profile>& profile_;
  std::string group_;
  std::vector<CheckResult>& results_;
  std::set<std::string> shaders_;
};

// What a kernel's few dozen FP32 operations, and then its store, can lose.
inline double roundingError(bool half) {
  return 64 * floatRoundoff + (half ? halfRoundoff : 0);
}

struct CheckGroup {
  std::string name;
  Precision precision;
  std::function<void(Checker&)> run;
};

std::vector<CheckGroup> passChecks();
std::vector<CheckGroup> solverChecks();
std::vector<CheckGroup> knownAnswers();

}  // namespace pyro::bench
