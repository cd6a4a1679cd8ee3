#pragma once

#include "custom/wiring.hpp"

namespace pyro::custom {

// Gives a dispatch that has its module and its interface its connections and its push constants.
void connect(WiredStep& wired, const Plan& plan);

}  // namespace pyro::custom
