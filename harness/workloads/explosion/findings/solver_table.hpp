#pragma once

#include "record/run.hpp"

namespace pyro::explosion {

// Each solver of the run, the textbook's beside the tuned. Nothing if it has only one.
std::optional<Section> solversSection(const Run& run);

}  // namespace pyro::explosion
