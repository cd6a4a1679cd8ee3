// Takes out of a draft's files what earlier work had left in the program's outputs. Only running
// the dispatches shows which values those are.
#pragma once

#include "custom/plan.hpp"
#include "gpu/device.hpp"

namespace pyro::lift {

// An output that starts as zeros keeps them wherever the dispatches write nothing, where the
// program had stale bytes. Those are now expected to be zeros, if the program did not change them
// either. `clearedOutputs` is the draft's.
void dropStaleBytes(gpu::Device& device, const custom::Plan& plan, const Json& clearedOutputs);

// In an output that is also read, some values may be stored again with what they held already. If
// the dispatches give the same results without those, they now start as zeros.
void clearRewrittenValues(gpu::Device& device, const custom::Plan& plan);

}  // namespace pyro::lift
