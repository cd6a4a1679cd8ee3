#pragma once

#include "sim/pressure/system.hpp"

namespace pyro::sim {

// A multigrid V-cycle. For mgpcg it is symmetric: it restricts by the transpose of its
// prolongation, and reverses the colours on the way up.
class VCycle : public Method {
 public:
  VCycle(gpu::Arena& arena, const Domain& domain, const Settings& settings);

  void iterate(const Launcher& launch, System& system) override;

  // Restricts the residual, and starts the coarse level from zero or with its first half-sweep.
  void descend(const Launcher& launch, const System& fine, const System& coarse,
               bool relaxRed) const;
  const System& firstCoarseLevel() const { return coarse_.front(); }

 private:
  void cycle(const Launcher& launch, const System& system, bool redIsDone) const;
  void ascend(const Launcher& launch, const System& fine, const System& coarse) const;
  void finishInOneGroup(const Launcher& launch, const System& system) const;
  bool fitsOneGroup(const Launcher& launch, const System& system) const;

  bool tuned() const { return settings_.solverImpl == SolverImpl::tuned; }
  bool symmetric() const { return settings_.solver == Solver::mgpcg; }
  bool storesResiduals() const { return !tuned() || symmetric(); }
  gpu::Switches switchesFor(const System& system) const {
    return shortcutsFor(system, settings_.solverImpl).with(SWITCH_SYMMETRIC, symmetric());
  }

  Settings settings_;
  std::vector<System> coarse_;
  std::vector<Array> residuals_;
};

}  // namespace pyro::sim
