#pragma once

#include "custom/wiring.hpp"

namespace pyro::custom {

// A workload as plain data. Making it needs no device.
struct WorkloadFrame : frame::Frame {
  explicit WorkloadFrame(const Wiring& wiring);

  std::map<std::string, frame::View> views;  // of the plan's resources, by their names
  // These run once, when the plan's resources have their first contents.
  std::vector<frame::Command> setup;

 private:
  void addResource(const Resource& resource, const Wiring& wiring);
  frame::View viewOf(const Part& part) const;
  std::vector<frame::Address> addressesIn(const Block& block) const;
  frame::Buffer addUniforms(const Block& block);
  frame::Operation operationOf(const WiredStep& wired);
  frame::Dispatch dispatchOf(const WiredStep& wired);

  // All the uniform blocks lie in this one buffer, since a device allows few allocations.
  frame::Buffer uniforms_{frame::newResourceId()};
  std::map<std::vector<std::byte>, frame::Buffer> blocks_;  // Those without addresses are shared.
};

}  // namespace pyro::custom
