#pragma once

#include "base/files.hpp"
#include "explosion/sim/simulation.hpp"

namespace pyro::explosion {

// rhs.npy, pressure.npy and solid.npy.
void writeSolve(const Path& folder, const World& world);

// Those, the fields, and the radiance of the last rendering.
void writeFields(const Path& folder, Simulation& simulation);

// The names that those files may have, without their ending.
std::vector<std::string> arrayNames();

}  // namespace pyro::explosion
