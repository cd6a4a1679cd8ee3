// Turns the dispatches that the layer has copied into workloads.
#pragma once

#include "base/filter.hpp"
#include "lift/replay.hpp"

namespace pyro::lift {

// The places of the kernels to lift, the heaviest first. Without a filter or a `count`, those are
// the kernels that take 1% of the time or more, and as many others as make up 95% with them.
std::vector<size_t> chooseKernels(const capture::Log& log, const std::string& filter,
                                  std::optional<int> count);

class Lifter {
 public:
  // `data` is the spool's folder of files.
  Lifter(const capture::Log& log, Path data, gpu::DeviceOptions options, Progress& progress)
      : log_(log), data_(std::move(data)), options_(std::move(options)), progress_(progress) {}

  // Both write a workload into the folder, unless its check is CheckVerdict::fail.
  Replay liftKernel(size_t kernel, const Path& folder) const;
  // Of all the snapshots, which must be consecutive.
  Replay liftFrame(const Path& folder) const;

 private:
  using Snapshots = std::vector<const capture::Snapshot*>;

  // A draft with its replay.
  struct Attempt {
    Replay replay{};
    std::unique_ptr<Draft> draft{};
  };

  Attempt attempt(const std::string& name, const Snapshots& snapshots) const;
  gpu::DeviceInfo deviceOf(const capture::Snapshot& snapshot) const;

  const capture::Log& log_;
  Path data_;
  gpu::DeviceOptions options_;
  Progress& progress_;
  mutable std::vector<gpu::DeviceInfo> devices_;
};

}  // namespace pyro::lift
