// The boundary between the harness and what it measures.
#pragma once

#include <set>

#include "base/progress.hpp"
#include "record/run.hpp"
#include "workload/checker.hpp"
#include "workload/fit.hpp"
#include "workload/user_shaders.hpp"

namespace pyro {

// One case, built on the device.
class Instance {
 public:
  virtual ~Instance() = default;

  // Goes back to the state from which the case is timed.
  virtual void restore() = 0;
  // What must be done before each frame, and is not timed.
  virtual void prepareFrame() {}
  // The work that is timed. Each dispatch is labelled with its pass, and with one of the timers.
  virtual void recordFrame() = 0;
  // What the last frame took to reach its tolerance, if it has one.
  virtual int iterations() const { return 0; }
};

// One that has kernels whose shapes can be searched.
class TunableInstance : public Instance {
 public:
  virtual void retune(gpu::Tunings tunings) = 0;
  // So that no earlier result can stand in for a missing one.
  virtual void clearScratch() = 0;
  // Keeps the results of the last frame, for differenceFromKept() to hold later ones to.
  virtual void keepResults() = 0;
  virtual std::optional<std::string> differenceFromKept() = 0;
};

// A kernel that a case's frame runs.
struct KernelUse {
  gpu::Kernel kernel;
  gpu::Tuning standard;
  bool tunable = false;
};

// How much of a case a search needs measured.
enum class Assessment {
  oneFrame,  // the errors of a frame from the common state
  look,      // those, and the look of the run from step 0
  wholeRun   // those, whether the run from step 0 stays sound, and the check
};

// A workload on one open device. It keeps what cases share, so those with one stateKey should come
// together.
class Session {
 public:
  virtual ~Session() = default;

  // For all that is built from now on.
  virtual void useProfile(std::optional<Profile> profile) = 0;
  // Why a case that fits the device cannot run just now.
  virtual std::optional<std::string> whyBusy(const Case& subject) = 0;
  virtual std::unique_ptr<Instance> build(const Case& subject) = 0;
  // All that is measured once for a case. Its frames and arrays go into the run's folder.
  // `alone` leaves out what would run the shaders of another case.
  virtual Capture capture(const Case& subject, const Path& folder, bool alone) = 0;
  // Part of that, without files. The look is judged against the reference at `referenceGrid`.
  virtual Capture assess(const Case& subject, Assessment depth, Grid referenceGrid) = 0;
  // In the order of the frame. None of them runs. If any is tunable, build() gives a
  // TunableInstance.
  virtual std::vector<KernelUse> kernelsOf(const Case& subject) = 0;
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

// What bench/ and tune/ measure.
class Workload : public WorkloadInfo {
 public:
  virtual Fit planMemory(const Case& subject, const Scenario& scenario,
                         const gpu::DeviceInfo& device,
                         const gpu::ShaderLibrary& shaders) const = 0;
  // `filter` is the run's. The scenario must outlive the session.
  virtual std::unique_ptr<Session> open(gpu::Device& device, const Scenario& scenario,
                                        const std::string& filter = "") const = 0;

  // The folders that its variants' `shaders` name, and the kernels that they bring.
  virtual std::vector<std::string> shaderFoldersOf(const Scenario& scenario) const = 0;
  virtual std::vector<OwnKernel> ownKernelsOf(const Scenario& scenario) const = 0;
  // Its files that are no shaders.
  virtual std::set<std::string> inputFilesOf(const Scenario& /*scenario*/) const { return {}; }
  // Refuses one of those that is missing or unsound.
  virtual void checkInputFiles(const Scenario& /*scenario*/) const {}
  // Refuses a shader or a file of the user's that does not fit its place in one of the cases.
  virtual void checkBindings(const Scenario& scenario, const gpu::ShaderLibrary& shaders) const = 0;

  // For `verify` and `micro`: of the kernels of a scenario's variants, or else of all the built-in
  // ones.
  virtual std::vector<Check> checks(const Scenario* scenario, const gpu::DeviceInfo& device,
                                    const gpu::ShaderLibrary& shaders) const = 0;
  virtual std::vector<Benchmark> benchmarks(const Scenario* scenario, gpu::Device& device,
                                            const std::vector<Grid>& grids,
                                            const std::optional<Profile>& profile,
                                            Progress& progress) const = 0;
};

inline const Workload& workloadOf(const Scenario& scenario) {
  return dynamic_cast<const Workload&>(*scenario.workload);
}

inline Fit fitOf(const Case& subject, const Scenario& scenario, const gpu::DeviceInfo& device,
                 const gpu::ShaderLibrary& shaders) {
  return workloadOf(scenario).planMemory(subject, scenario, device, shaders);
}

}  // namespace pyro
