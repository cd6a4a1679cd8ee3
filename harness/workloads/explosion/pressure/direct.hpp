#pragma once

#include "explosion/pressure/system.hpp"

namespace pyro::explosion {

// Solves the equation of the box without its solids, by transforms into the eigenvectors of each
// axis; see kernels/lib/modes.glsl. It takes no guess, and leaves solid cells 0. The cells of the
// level at this depth must all be cubes.
std::unique_ptr<Method> makeDirect(gpu::Arena& arena, const Domain& domain,
                                   const Settings& settings, size_t depth = 0);

// A group holds whole lines of the grid in its shared memory.
int longestDirectSide(const gpu::Limits& limits);

// The work on a line of this length grows with it.
int largestPrimeFactor(int length);

}  // namespace pyro::explosion
