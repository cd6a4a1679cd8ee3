// Whether a device can run a frame, decided before anything is allocated.
#pragma once

#include "custom/wiring.hpp"
#include "workload/fit.hpp"

namespace pyro::custom {

Fit fitOf(const Wiring& wiring, const gpu::DeviceInfo& device);

}  // namespace pyro::custom
