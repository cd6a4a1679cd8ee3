#pragma once

// The tuned V-cycle's sweeps, each of which passes over memory once; see lib/wavefront.glsl.

#include "explosion/pressure/system.hpp"

namespace pyro::explosion {

struct Sweep {
  double omega = 1;  // 0 leaves the pressure as it is
  Colour first = red;
  bool fromZero = false;  // the system's pressure is taken to be 0, and is not read
};

// Each writes the new pressure into `spare`, and then swaps the two.
void sweep(const Launcher& launch, const Sweep& how, System& system, Array& spare);
void sweepAndRestrict(const Launcher& launch, const Sweep& how, System& fine, Array& spare,
                      const Array& coarseRhs);
void prolongAndSweep(const Launcher& launch, const Sweep& how, System& fine, Array& spare,
                     const Array& correction, bool symmetric);

}  // namespace pyro::explosion
