#pragma once

#include "base/files.hpp"
#include "sim/simulation.hpp"

namespace pyro::bench {

// rhs.npy, pressure.npy and solid.npy.
void writeSolve(const Path& folder, const sim::World& world);

// Those, the fields, and the radiance of the last rendering.
void writeFields(const Path& folder, sim::Simulation& simulation);

}  // namespace pyro::bench
