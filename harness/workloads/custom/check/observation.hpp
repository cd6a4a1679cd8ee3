#pragma once

#include "custom/check/dataflow.hpp"
#include "gpu/device.hpp"

namespace pyro::custom {

// A resource as a frame leaves it.
struct Output {
  Numbers values;
  // What it held before the frame. It is missing if that was all zeros.
  std::optional<Numbers> start{};
  // Whether it is known which values the frame wrote. It is not for a resource that is also read.
  bool knowsWrites = false;
  // The indices of the values that the frame did not write. It is empty if it wrote them all.
  std::vector<bool> unwritten{};

  bool leftUnwritten(size_t index) const { return !unwritten.empty() && unwritten[index]; }
};

// What one variant computes.
class Observation {
 public:
  // Runs the frame, and keeps each resource that it may write and those of `alsoKept`.
  Observation(gpu::Device& device, const Plan& plan, const std::set<std::string>& alsoKept = {});

  const Wiring& wiring() const { return wiring_; }
  const Dataflow& flow() const { return flow_; }
  const std::map<std::string, Output>& outputs() const { return outputs_; }

  // For each value of an output, how far it moves when the frame's inputs are nudged, over the
  // relative size of the nudge. That is about the size of the terms that were summed into it, which
  // decides its rounding error even where they cancel. The list is empty if no value moved.
  //
  // The first call runs the frame four more times.
  const std::vector<float>& sensitivityOf(const std::string& resource);

 private:
  void measureSensitivities();

  gpu::Device& device_;
  Wiring wiring_;
  Dataflow flow_{wiring_};
  std::map<std::string, Output> outputs_;
  std::optional<std::map<std::string, std::vector<float>>> sensitivities_;
};

}  // namespace pyro::custom
