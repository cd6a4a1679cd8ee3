#pragma once

#include "record/run.hpp"
#include "sim/metrics.hpp"
#include "sim/simulation.hpp"

namespace pyro::bench {

// The step after the common state in FP32 with a converged solve, which variants are judged by.
class Yardstick {
 public:
  struct Storage {
    Storage(gpu::Arena& copies, gpu::Arena& scratch, const Setup& setup);

    gpu::Image velocity;
    gpu::Image scalars;
    // A variant's arrays pass through the image of their precision.
    gpu::Image exported;
    gpu::Image exportedHalf;
    gpu::Image converged;
    sim::Meter meter;
    sim::Domain domain;
    sim::PressureSolver solver;
  };

  Yardstick(gpu::Device& device, const Setup& setup, const sim::Snapshot& state,
            gpu::Placement placement);

  // Fills in the columns that need the reference. The simulation has made one frame from the state.
  void judge(sim::Simulation& simulation, Accuracy& accuracy);

 private:
  double projectionError(sim::World& world);

  gpu::Device& device_;
  gpu::Arena copies_;
  gpu::Arena scratch_;
  Storage storage_;
  Picture picture_;
};

}  // namespace pyro::bench
