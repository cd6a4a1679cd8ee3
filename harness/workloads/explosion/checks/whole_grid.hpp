// A check of edited kernels and tuned shapes in every part of a case's own grid.
//
// A kernel can be wrong only where the small seeded grids do not reach, and a large grid is too
// slow for the CPU reference. So the embedded kernels are the reference here. The frame starts from
// waves that fill the box, because a real scene leaves most of it still.
#pragma once

#include "explosion/sim/simulation.hpp"
#include "workload/checker.hpp"

namespace pyro::explosion {

// Whether shaders of the user's stand in for embedded ones. A pass that adds to the frame does not
// count, since there is nothing to compare it with.
bool hasUsersKernels(const Setup& setup, const shader::Library& shaders);

// Whether the host has room for the copy of the fields that a comparison keeps.
bool hostCanHoldFields(const Setup& setup);

struct LocalDifference {
  std::string what;  // such as "velocity" or "picture"
  Measurement measurement;
};

// The difference that is largest beside its bound. It is taken in small tiles of the grid and of
// the picture, so a fault in one corner counts in full.
LocalDifference checkWholeGrid(gpu::Device& device, const Setup& setup, const Tunings& tunings);

}  // namespace pyro::explosion
