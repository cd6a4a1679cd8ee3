#pragma once

#include "workload/abilities.hpp"

namespace pyro::explosion {

std::unique_ptr<Session> openSession(gpu::Device& device, const Scenario& scenario,
                                     const std::string& filter);

}  // namespace pyro::explosion
