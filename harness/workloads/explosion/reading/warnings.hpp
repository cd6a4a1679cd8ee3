#pragma once

// What is allowed, but probably not meant. These are no errors, because --set and --grid can bring
// them about in a scenario that is right.

#include "record/run.hpp"

namespace pyro::explosion {

// What can be told before anything runs.
std::vector<std::string> sceneWarnings(const Scenario& scenario);

// What the simulations showed.
std::vector<std::string> runWarnings(const Run& run);

}  // namespace pyro::explosion
