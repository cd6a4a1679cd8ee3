// The places in a frame of the passes that a scenario declares.
#pragma once

#include "explosion/passes/pass.hpp"

namespace pyro::explosion {

// Into a plan of basic passes. Both fail with an InputError that names the pass.
void insertOwnPasses(const Setup& setup, std::vector<PlannedPass>& plan);
// Whether each field that a pass reads holds something by then.
void checkInputs(const std::vector<PlannedPass>& plan);

// The setup with only those of its own passes that replace others, or only those that add to them.
Setup withReplacingPassesOnly(Setup setup);
Setup withAddedPassesOnly(Setup setup);

}  // namespace pyro::explosion
