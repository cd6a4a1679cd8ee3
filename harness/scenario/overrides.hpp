#pragma once

// Scenario values as they are typed on the command line.

#include "base/json.hpp"
#include "scenario/scenario.hpp"

namespace pyro {

// Applies KEY=VALUE to a scenario document. KEY is a dotted path, or a variant setting: that
// goes into `base`. A list makes a matrix axis, and any value replaces the axis of its name.
// A file's path is relative to the current folder, and is made so to the scenario's `folder`.
void assign(Json& document, const std::string& assignment, const WorkloadInfo& workload,
            const Path& folder = {});

// Variant settings alone, as an object that has not been checked.
Json parseSettings(const std::vector<std::string>& assignments, const WorkloadInfo& workload);

// 64,96x128x96
std::vector<Grid> parseGrids(const std::string& text);
// Gives every variant these grids, also those that have their own.
void replaceGrids(Json& document, const std::vector<Grid>& grids);

}  // namespace pyro
