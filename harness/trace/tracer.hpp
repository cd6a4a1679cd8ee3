// Runs a frame with instrumented shaders in place of its own, whatever workload it belongs to.
#pragma once

#include "gpu/device.hpp"
#include "trace/findings.hpp"

namespace pyro::trace {

// It is run up to three times: as it is, to count, and to trace. The last run's results stay.
struct Frame {
  std::function<void()> prepare;  // It goes back to the state before the frame.
  std::function<void()> record;
};

// By default it looks only at the user's shaders.
std::vector<Fault> findFaults(gpu::Device& device, const Frame& frame, bool alsoEmbedded = false);

// The first of them as the fault of a check, with the number of the others.
std::optional<std::string> describeFaults(const std::vector<Fault>& faults);

// `lanes` act together. With `wantsLines`, embedded shaders are compiled again for their lines.
Findings countAndFindFaults(gpu::Device& device, const Frame& frame, size_t lanes, bool wantsLines);

}  // namespace pyro::trace
