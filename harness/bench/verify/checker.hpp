#pragma once

// What the lists of checks share.

#include "base/half.hpp"
#include "bench/verify/verify.hpp"
#include "sim/simulation.hpp"

namespace pyro::bench {

class Checker;

struct Measurement {
  double error = 0;
  double bound = 0;
};

// A check does not depend on those before it, so the rest can go on when one has crashed.
struct Check {
  std::string group;
  std::string name;
  Precision precision = Precision::fp32;
  std::function<Measurement(Checker&)> measure;
  bool knownAnswer = false;

  std::string fullName() const { return group + "/" + name; }
};

// `other` takes for each kernel a shape and a path that its default does not, as a tuning might.
enum class Shapes { tuned, other };

// Runs checks on a device, and notes the kernels that each of them ran.
class Checker {
 public:
  using TuningsOf = std::function<gpu::Tunings(const Setup&)>;
  // Told a check's shaders so far, before the newest of them runs.
  using Listener = std::function<void(const std::vector<std::string>&)>;

  Checker(gpu::Device& device, TuningsOf tuningsOf, Listener listener = nullptr)
      : device_(device), tuningsOf_(std::move(tuningsOf)), listener_(std::move(listener)) {}

  // A check that runs no kernel has shown nothing, and fails.
  CheckResult run(const Check& check);

  gpu::Device& device() { return device_; }
  std::unique_ptr<sim::Simulation> simulation(const Setup& setup, Shapes shapes = Shapes::tuned);
  // Forgets the kernels that have run, because they only set the check up.
  void forgetKernels();

  // The error of a filtered sample, relative to the difference between neighbouring cells: each of
  // the three weights has only so many bits.
  double filterError() const;

 private:
  gpu::Device& device_;
  TuningsOf tuningsOf_;
  Listener listener_;
  std::vector<std::string> shaders_;
};

// What a kernel's few dozen FP32 operations, and then its store, can lose.
inline double roundingError(bool half) {
  return 64 * floatRoundoff + (half ? halfRoundoff : 0);
}

// Each pass of the setup's frame but the solve, in the group of this name.
std::vector<Check> checksOfFrame(const std::string& group, const Setup& setup,
                                 Shapes shapes = Shapes::tuned);
// The setup's solver against the same iterations on the CPU.
Measurement checkSolve(Checker& checker, const Setup& setup, Shapes shapes = Shapes::tuned);

// All that `verify` checks.
std::vector<Check> passChecks();
std::vector<Check> solverChecks();
std::vector<Check> toolChecks();
std::vector<Check> knownAnswers();

}  // namespace pyro::bench
