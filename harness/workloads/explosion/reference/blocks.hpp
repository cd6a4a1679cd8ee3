// Which blocks sparse storage should have.
#pragma once

#include "explosion/reference/state.hpp"

namespace pyro::explosion::reference {

// For each block and axis, a bit for each plane in which the scalars differ from clean air.
Volume<glm::uvec3> contentsOf(const State& state);

// The blocks that the scalars need for the state's step, from the fields before it.
Mask blocksOfScalars(const State& state);

// Those that the shadow needs, where the scalars have these.
Mask blocksOfShadow(const State& state, const Mask& ofScalars);

}  // namespace pyro::explosion::reference
