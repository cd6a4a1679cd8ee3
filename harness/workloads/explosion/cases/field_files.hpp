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

// The volume alone, after it has been rendered with its radiance. Its colour is premultiplied.
void writeExr(const Path& path, const Simulation& simulation);
void writeVolume(const Path& path, const World& world);

}  // namespace pyro::explosion
