// The files that a scenario's scenes name.
#pragma once

#include <set>

#include "scenario/scenario.hpp"

namespace pyro::explosion {

// Relative to the scenario's folder.
std::set<std::string> sceneFilesOf(const Scenario& scenario);

// Reads them all, and refuses those that are missing or unsound, and outputs that cannot be
// written. Returns what is probably not meant.
std::vector<std::string> checkFiles(const Scenario& scenario);

}  // namespace pyro::explosion
