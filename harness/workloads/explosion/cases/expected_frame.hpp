#pragma once

#include "explosion/sim/meter.hpp"
#include "explosion/sim/simulation.hpp"

namespace pyro::explosion {

// The fields and the picture of one frame, for other kernels with the same settings to match.
class ExpectedFrame {
 public:
  ExpectedFrame(Simulation& simulation, gpu::Placement placement);

  struct Bounds {
    double fieldError;
    double leastPsnr;
  };
  // What is wrong with the frame that the simulation has just made, beside that of `whose`.
  std::optional<std::string> faultOf(Simulation& simulation, Bounds bounds,
                                     std::string_view whose) const;

 private:
  gpu::Arena arena_;
  Snapshot fields_;
  Meter meter_;
  Picture picture_;
};

}  // namespace pyro::explosion
