// The boundary between the harness and what it measures.
#pragma once

#include <set>

#include "base/progress.hpp"
#include "gpu/device.hpp"
#include "record/run.hpp"
#include "shader/loading.hpp"
#include "trace/tracer.hpp"
#include "workload/fit.hpp"

namespace pyro {

// One case, built on the device.
class Instance {
 public:
  virtual ~Instance() = default;

  // Goes back to the state from which the case is timed, if a frame leaves any behind.
  virtual void restore() {}
  // Does what must come before each frame, and is not timed.
  virtual void prepareFrame() {}
  // Does the work that is timed. Each command is labelled with its pass, and with one of the
  // timers.
  virtual void recordFrame() = 0;
  // The workload's `frameCount` for the last frame.
  virtual int count() const { return 0; }

  // Keeps the results of the last frame, for differenceFromKept() to hold later ones to.
  virtual void keepResults() = 0;
  virtual std::optional<std::string> differenceFromKept() = 0;

  trace::Frame frameToTrace() {
    return {[this] {
              restore();
              prepareFrame();
            },
            [this] { recordFrame(); }};
  }
};

// How much of a case a search needs measured.
struct Assessment {
  // Without it, only one frame from the common state is measured.
  bool runsFromStart = false;
  bool checks =
      false;  // For a workload, whose outputs are always checked, it adds the search for faults.
  // The frames are judged against those of the reference at this grid.
  std::optional<Grid> referenceGrid{};
};

// A workload on one open device. It keeps what cases share, so those with one stateKey should come
// together. Each is a FrameSession or a ProgramSession.
class Session {
 public:
  virtual ~Session() = default;

  // Why a case that fits the device cannot run just now.
  virtual std::optional<std::string> whyBusy(const Case& /*subject*/) { return std::nullopt; }
  // These cases are about to run, so their pipelines may be compiled together.
  virtual void compileAhead(const std::vector<Case>& /*cases*/) {}
  // All that is measured once for a case. Its frames and arrays go into the run's folder.
  // `alone` leaves out what would run the shaders of another case.
  virtual Capture capture(const Case& subject, const Path& folder, bool alone) = 0;
  // Measures part of that, and writes no files.
  virtual Capture assess(const Case& subject, Assessment depth) = 0;
};

// The harness runs the frames of its cases, and times them.
class FrameSession : public Session {
 public:
  virtual std::unique_ptr<Instance> build(const Case& subject) = 0;
};

// Its cases are other programs, which run their own frames.
class ProgramSession : public Session {
 public:
  // From now on, each run must have the outputs that a capture into this folder has recorded.
  virtual void expectOutputs(std::vector<OutputRecord> outputs, const Path& folder) = 0;
  // Runs the program once, and returns its times.
  virtual Round timeRun(const Case& subject) = 0;
};

// What bench/ and tune/ measure.
class Workload : public WorkloadInfo {
 public:
  virtual Fit planMemory(const Case& subject, const Scenario& scenario,
                         const gpu::DeviceInfo& device, const shader::Library& shaders) const = 0;
  // `filter` is the run's. The scenario must outlive the session.
  virtual std::unique_ptr<Session> open(gpu::Device& device, const Scenario& scenario,
                                        const std::string& filter = "") const = 0;

  // The settings of a case, as the defines that `tune` writes for its winner.
  virtual shader::Defines definesOf(const Case& /*subject*/, const Scenario& /*scenario*/) const {
    return {};
  }
  // The folders whose shaders replace built-in ones in some of its variants.
  virtual std::vector<std::string> shaderFoldersOf(const Scenario& /*scenario*/) const {
    return {};
  }
  // The kernels that the scenario brings.
  virtual std::vector<shader::UserKernel> userKernelsOf(const Scenario& /*scenario*/) const {
    return {};
  }
  // The scenario's files that are no shaders.
  virtual std::set<std::string> inputFilesOf(const Scenario& /*scenario*/) const { return {}; }
  // Refuses one of those files that is missing or unsound.
  virtual void checkInputFiles(const Scenario& /*scenario*/) const {}
  // Refuses a shader or a file of the user's that does not fit its place in one of the cases.
  virtual void checkBindings(const Scenario& /*scenario*/,
                             const shader::Library& /*shaders*/) const {}
};

inline const Workload& workloadOf(const Scenario& scenario) {
  return dynamic_cast<const Workload&>(*scenario.workload);
}

inline Fit fitOf(const Case& subject, const Scenario& scenario, const gpu::DeviceInfo& device,
                 const shader::Library& shaders) {
  return workloadOf(scenario).planMemory(subject, scenario, device, shaders);
}

}  // namespace pyro
