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
  frame::Dispatch dispatchOf(const WiredStep& wired);
};

}  // namespace pyro::custom
