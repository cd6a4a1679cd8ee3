#pragma once

#include "base/grid.hpp"

namespace pyro::explosion {

// Onto another grid over the same box. The mean is kept, an even field stays even, and no value
// leaves the range of those around it.
Volume<float> resampled(Volume<float> values, Grid size);

}  // namespace pyro::explosion
