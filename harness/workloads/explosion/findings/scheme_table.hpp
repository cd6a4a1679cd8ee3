#pragma once

#include "record/run.hpp"

namespace pyro::explosion {

// Each variant's time beside what its scheme loses. Nothing unless the variants differ in how well
// they conserve or project.
std::optional<Section> schemesSection(const Run& run);

}  // namespace pyro::explosion
