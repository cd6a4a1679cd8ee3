#pragma once

#include "base/progress.hpp"
#include "cli/flags.hpp"

namespace pyro::cli {

// The device of a command, which is described once for all its runs.
struct Machine {
  // The flags must have their shaders loaded.
  Machine(const DeviceFlags& flags, std::vector<std::string> commandLine);

  gpu::DeviceInfo device;
  RunHeader description;
};

// The names of the cases that the plan's filter and shard leave.
std::vector<std::string> chooseCases(const RunHeader& plan);

// Compiles only the variants that the filter's cases and their baselines have, where that is
// enough. It then returns the scenario with just those.
std::optional<Scenario> loadShadersOfPlan(const RunHeader& plan, DeviceFlags& flags);

// The run of one scenario, from its plan to its reports. Whoever holds it locks its folder.
class RunJob {
 public:
  // The plan has a scenario, its cases and labels. This compiles the shaders and checks the input.
  RunJob(RunHeader plan, DeviceFlags flags);

  const Run& run() const { return run_; }
  const Scenario& scenario() const { return run_.header.scenario; }
  const DeviceFlags& flags() const { return flags_; }
  // The user's shaders and data.
  std::vector<Path> filesRead() const;

  void setLabels(Labels labels) { run_.header.labels = std::move(labels); }
  // Completes the header. Nothing is written yet.
  void prepare(const Machine& machine);
  // Takes over the run in the folder, or fails if that is another run. Only rounds that were stated
  // on the command line lower its target.
  void continueFrom(const Path& folder, bool roundsAreStated);
  void begin(const Path& folder);

  void planRounds(const MeasureSettings& measure);
  // Takes what the run still lacks, and further rounds of the cases in `retimed`.
  void measure(Progress& progress, const std::vector<std::string>& retimed = {});
  void report() const;

 private:
  DeviceFlags flags_;
  gpu::DeviceInfo device_;
  Run run_;
  std::optional<Scenario> part_;  // the variants that were compiled first, if not all were
};

}  // namespace pyro::cli
