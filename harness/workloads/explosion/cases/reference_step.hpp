#pragma once

#include "explosion/sim/meter.hpp"
#include "explosion/sim/simulation.hpp"

namespace pyro::explosion {

// The step after the common state in FP32 with a converged solve, which the variants of one scheme
// are judged by.
class ReferenceStep {
 public:
  ReferenceStep(gpu::Device& device, const Setup& setup, const Snapshot& state,
                gpu::Placement placement);

  bool isFor(const Settings& settings) const { return settings.schemeAlone() == scheme_; }
  const Picture& picture() const { return picture_; }
  // The world has made one frame from the same state.
  double fieldError(const World& world) const;

 private:
  gpu::Arena arena_;
  Snapshot fields_;
  Settings scheme_;
  Picture picture_;
};

// Solves a world's right-hand side as far as FP32 can, to judge its pressure by.
class ExactProjection {
 public:
  ExactProjection(gpu::Arena& arena, const Setup& setup, const gpu::Limits& limits);

  static gpu::Footprint footprint(const Setup& setup, const gpu::Limits& limits);

  double errorOf(World& world);

 private:
  Settings settings_;
  Grid grid_;
  // A variant's arrays pass through the image of their precision.
  frame::Image exported_;
  frame::Image exportedHalf_;
  frame::Image converged_;
  Meter meter_;
  Domain domain_;
  PressureSolver solver_;
};

}  // namespace pyro::explosion
