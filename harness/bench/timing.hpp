#pragma once

#include "record/run.hpp"
#include "sim/simulation.hpp"

namespace pyro::bench {

// Warms the pipelines, then times the same `steps` frames from `state` twice: with timestamps
// between passes, and with timestamps between stages only, which gives the totals.
Round timeFrames(sim::Simulation& simulation, const sim::Snapshot& state, int steps);

}  // namespace pyro::bench
