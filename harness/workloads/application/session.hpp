#pragma once

#include "workload/workload.hpp"

namespace pyro::application {

std::unique_ptr<Session> openSession(gpu::Device& device, const Scenario& scenario);

}  // namespace pyro::application
