#pragma once

#include "trace/findings.hpp"
#include "trace/recording.hpp"

namespace pyro::trace {

// Those that the dispatch does not allow. They have no pass yet.
std::vector<Fault> faultsIn(const Recording& recording, const Subject& subject,
                            const gpu::Device& device);

}  // namespace pyro::trace
