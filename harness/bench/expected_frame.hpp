#pragma once

#include "sim/metrics.hpp"
#include "sim/simulation.hpp"

namespace pyro::bench {

// The fields and the picture of one frame, for other kernels with the same settings to match.
class ExpectedFrame {
 public:
  ExpectedFrame(sim::Simulation& simulation, gpu::Placement placement);

  struct Bounds {
    double fieldError;
    double leastPsnr;
  };
  // What is wrong with the frame that the simulation has just made, beside that of `whose`.
  std::optional<std::string> faultOf(sim::Simulation& simulation, Bounds bounds,
                                     std::string_view whose) const;

 private:
  gpu::Arena arena_;
  sim::Snapshot fields_;
  sim::Meter meter_;
  Picture picture_;
};

}  // namespace pyro::bench
