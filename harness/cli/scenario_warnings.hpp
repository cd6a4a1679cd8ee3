#pragma once

#include "scenario/scenario.hpp"

namespace pyro::cli {

// What is allowed, but probably not meant. These are no errors, because --set and --grid can bring
// them about in a scenario that is right.
void warnOfLikelyMistakes(const Scenario& scenario);

}  // namespace pyro::cli
