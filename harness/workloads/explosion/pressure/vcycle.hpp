#pragma once

#include "explosion/pressure/wavefront.hpp"

namespace pyro::explosion {

// Whether a cycle with `coarse_solver: direct` ends at a coarse level of this size. It never passes
// an odd side, because the next level would have cells that are no cubes.
bool isDirectLevel(Grid size);

// A multigrid V-cycle. For mgpcg it is symmetric: it restricts by the transpose of its
// prolongation, and reverses the colours on the way up.
class VCycle : public Method {
 public:
  // The systems that it is given lie at `firstDepth` of the domain.
  VCycle(gpu::Arena& arena, const Domain& domain, const Settings& settings, size_t firstDepth = 0);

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

  size_t indexOf(const System& system) const { return system.depth - firstDepth_; }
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
  size_t firstDepth_;
  std::vector<System> coarse_;
  // For each level but the last. It takes a sweep's result, or the residual.
  std::vector<Array> spares_;
  std::unique_ptr<Method> direct_;  // for the last level, if the cycle ends so
};

}  // namespace pyro::explosion
