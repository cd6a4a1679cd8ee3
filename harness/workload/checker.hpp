// Checks of kernels against an independent answer.
#pragma once

#include "gpu/device.hpp"
#include "record/profile.hpp"
#include "workload/kernel.hpp"

namespace pyro {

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

struct CheckResult {
  std::string name;
  std::optional<double> error;  // none if it is not finite, or the check has a fault
  std::optional<double> bound;
  std::string fault;                 // why it could not be measured, such as a crash
  std::vector<std::string> shaders;  // the files of the kernels that it ran
  bool knownAnswer = false;

  bool passed() const { return error && error <= bound; }
};

Tunings tuningsOf(const std::vector<KernelChoice>& choices);
Tunings tuningsFor(const std::optional<Profile>& profile, Precision precision, Grid grid);

// Runs checks on a device, and notes the kernels that each of them ran.
class Checker {
 public:
  using TuningsOf = std::function<Tunings(Precision, Grid)>;
  // Told a check's shaders so far, before the newest of them runs.
  using Listener = std::function<void(const std::vector<std::string>&)>;

  Checker(gpu::Device& device, TuningsOf tuningsOf, Listener listener = nullptr)
      : device_(device), tuningsOf_(std::move(tuningsOf)), listener_(std::move(listener)) {}

  // A check that runs no kernel has shown nothing, and fails.
  CheckResult run(const Check& check);

  gpu::Device& device() { return device_; }
  // The shapes that the kernels are to be checked in.
  Tunings tunings(Precision precision, Grid grid) const { return tuningsOf_(precision, grid); }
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

}  // namespace pyro
