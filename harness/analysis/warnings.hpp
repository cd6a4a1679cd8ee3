#pragma once

// What is allowed, but probably not meant. These are no errors, because --set and --grid can bring
// them about in a scenario that is right.

#include "record/run.hpp"

namespace pyro {

// What can be told before anything runs.
std::vector<std::string> warningsOn(const Scenario& scenario);

// What the simulations showed.
std::vector<std::string> warningsOn(const Run& run);

}  // namespace pyro
