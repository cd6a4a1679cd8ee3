#pragma once

#include "explosion/sim/meter.hpp"
#include "explosion/sim/simulation.hpp"

namespace pyro::explosion {

// The step after the common state in FP32 with a converged solve, which variants are judged by.
class ReferenceStep {
 public:
  struct Storage {
    Storage(gpu::Arena& copies, gpu::Arena& scratch, const Setup& setup);

    gpu::Image velocity;
    gpu::Image scalars;
    // A variant's arrays pass through the image of their precision.
    gpu::Image exported;
    gpu::Image exportedHalf;
    gpu::Image converged;
    Meter meter;
    Domain domain;
    PressureSolver solver;
  };

  ReferenceStep(gpu::Device& device, const Setup& setup, const Snapshot& state,
                gpu::Placement placement);

  const Picture& picture() const { return picture_; }
  // The world has made one frame from the same state.
  double fieldError(const World& world) const;
  double projectionError(World& world);

 private:
  gpu::Device& device_;
  gpu::Arena copies_;
  gpu::Arena scratch_;
  Storage storage_;
  Picture picture_;
};

}  // namespace pyro::explosion
