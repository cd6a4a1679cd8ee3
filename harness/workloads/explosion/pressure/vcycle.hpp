#pragma once

#include "explosion/pressure/wavefront.hpp"

namespace pyro::explosion {

// A multigrid V-cycle. For mgpcg it is symmetric: it restricts by the transpose of its
// prolongation, and reverses the colours on the way up.
class VCycle : public Method {
 public:
  VCycle(gpu::Arena& arena, const Domain& domain, const Settings& settings);

  void iterate(const Launcher& launch, System& system) override;
  void approximate(const Launcher& launch, System& system) override;

  // Smooths, and restricts the residual to the next level, which it returns.
  System& descend(const Launcher& launch, System& fine, bool fromZero);

 private:
  void cycle(const Launcher& launch, System& system, bool fromZero);
  void ascend(const Launcher& launch, System& fine, const System& coarse);
  void smooth(const Launcher& launch, System& system, Sweep& how, int sweeps);
  void restrictStored(const Launcher& launch, const System& fine, const System& coarse) const;
  void finishInOneGroup(const Launcher& launch, const System& system, bool fromZero) const;
  bool fitsOneGroup(const Launcher& launch, const System& system) const;

  bool tuned() const { return settings_.solverImpl == SolverImpl::tuned; }
  // A sweep that also restricts or prolongs binds a buffer more than Vulkan guarantees.
  bool fusesTransfers(const Launcher& launch) const {
    return tuned() && launch.limits().storageBuffers >= 5;
  }
  bool symmetric() const { return settings_.solver == Solver::mgpcg; }
  Colour firstGoingUp() const { return symmetric() ? black : red; }
  shader::Constants switchesFor(const System& system) const {
    return shortcutsFor(system, settings_.solverImpl).with(SWITCH_SYMMETRIC, symmetric());
  }
  Sweep sweepOf(Colour first, bool fromZero = false) const {
    return {settings_.smootherOmega, first, fromZero};
  }

  Settings settings_;
  std::vector<System> coarse_;
  // For each level but the last. It takes a sweep's result, or the residual.
  std::vector<Array> spares_;
};

}  // namespace pyro::explosion
