#pragma once

#include "base/table.hpp"
#include "record/run.hpp"

namespace pyro::explosion {

// For the scenario `article`: the article's one table of times, with this device's beside them.
std::optional<Section> articleSection(const Run& run);

}  // namespace pyro::explosion
