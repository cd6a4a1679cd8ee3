// Finds races in shared memory, and reads of what nothing has written. It needs no device.
#pragma once

#include "shader/fault_kind.hpp"
#include "trace/recording.hpp"

namespace pyro::trace {

// By site and kind. For a race, the value is the site of the store that it races with.
using SharedFaults = std::map<std::pair<uint32_t, shader::FaultKind>, uint32_t>;

SharedFaults sharedFaultsIn(const GroupTrace& group, const shader::Instrumented& shader,
                            uint32_t subgroupSize);

}  // namespace pyro::trace
