#pragma once

#include "workload/abilities.hpp"

namespace pyro::explosion {

// The real-time explosion: a burning gas on a grid, with its shadow and its picture.
std::shared_ptr<const Workload> workload();

}  // namespace pyro::explosion
