#pragma once

#include "explosion/sim/simulation.hpp"

namespace pyro::explosion {

// Steps a simulation, and counts the soot that the emitters and the reaction make and that
// dissipates or crosses the open faces. It changes no result, but is too slow for a timed region.
class SootLedger {
 public:
  // The count starts from the soot that the simulation holds.
  SootLedger(gpu::Arena& arena, Simulation& simulation);

  void step();

  // The share of all the soot that was ever there by which `soot`, in cubic metres, differs from
  // the count. Nothing if the count is unknown. Waits for the device.
  std::optional<double> drift(double soot) const;

 private:
  void record(const PlannedPass& planned);
  // Counts so much of the fluid's soot as made and as gone, and as made what the pass has just
  // burnt.
  void count(glm::dvec2 sootWeights, const Pass* burner = nullptr) const;
  void countSweeps(const PlannedPass& planned);
  void countOutflow(std::optional<int> sweptAxis) const;

  Simulation& simulation_;
  World& world_;
  Reduction sums_;  // made, gone out and come in
  bool isKnown_ = true;
};

}  // namespace pyro::explosion
