// What only some workloads can do. The harness finds each of these with dynamic_cast.
#pragma once

#include "workload/checker.hpp"
#include "workload/workload.hpp"

namespace pyro {

// A case whose kernels can be given other shapes.
class TunableInstance : public Instance {
 public:
  virtual void retune(Tunings tunings) = 0;
  // So that no earlier result can stand in for a missing one.
  virtual void clearScratch() = 0;
};

// A kernel that a case's frame runs.
struct KernelUse {
  Kernel kernel;
  Tuning standard;
  bool tunable = false;
};

// A session whose kernels take their shapes from a profile. Its build() gives a TunableInstance.
class TunableSession : public FrameSession {
 public:
  // The profile holds for all that is built from now on.
  virtual void useProfile(std::optional<Profile> profile) = 0;
  // The kernels in the order of the frame. None of them runs.
  virtual std::vector<KernelUse> kernelsOf(const Case& subject) = 0;
};

// A session that cannot be tuned has no use for a profile.
inline void offerProfile(Session& session, std::optional<Profile> profile) {
  if (auto* tunable = dynamic_cast<TunableSession*>(&session))
    tunable->useProfile(std::move(profile));
}

// A workload whose shaders are compiled for each variant, so that a run of a few cases need not
// compile them all.
class CompiledByVariant {
 public:
  virtual ~CompiledByVariant() = default;

  // `part` has those cases and their baselines. Returns whether the check of one may need a variant
  // that it lacks.
  virtual bool needsOtherVariants(const Scenario& part, const gpu::DeviceInfo& device,
                                  const shader::Library& shaders) const = 0;
};

// Work for `micro` to repeat, each run of which does `amount` bytes, samples or operations.
struct Load {
  std::function<void()> record;
  double amount = 0;
  // Before each batch of runs, and not timed.
  std::function<void()> prepare = [] {};
};

struct Benchmark {
  std::string name;
  std::string unit;            // "bytes" or "items"
  std::function<Load()> make;  // the load owns its memory
};

// A workload that brings its kernels, so that `verify`, `micro` and `tune` can take each one alone.
// Both lists are for the kernels of a scenario's variants, or without one for all the built-in
// ones.
class BuiltInKernels {
 public:
  virtual ~BuiltInKernels() = default;

  virtual std::vector<Check> checks(const Scenario* scenario, const gpu::DeviceInfo& device,
                                    const shader::Library& shaders) const = 0;
  virtual std::vector<Benchmark> benchmarks(const Scenario* scenario, gpu::Device& device,
                                            const std::vector<Grid>& grids,
                                            const std::optional<Profile>& profile,
                                            Progress& progress) const = 0;
};

}  // namespace pyro
