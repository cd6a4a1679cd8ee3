#pragma once

#include "explosion/launch/reduction.hpp"
#include "explosion/pressure/convergence.hpp"
#include "explosion/pressure/system.hpp"
#include "explosion/scene/setup.hpp"

namespace pyro::explosion {

struct SolveResult {
  int iterations = 0;
  Stop stop = Stop::fixed;
};

// The pressure and its right-hand side, and the solver that the settings name.
class PressureSolver {
 public:
  PressureSolver(gpu::Arena& arena, const Domain& domain, const Settings& settings,
                 const FlowLevels* levels = nullptr);

  // After the pool of an adaptive velocity has grown. The arrays lose their values.
  void makeRoom(gpu::Arena& arena);

  const Array& pressure() const { return system_.pressure; }
  const Array& rhs() const { return system_.rhs; }
  // The memory of the pressure and the method's own arrays.
  uint64_t workingBytes() const { return workingBytes_; }

  // If the solve stops by its residual, this waits for the device at each check.
  SolveResult solve(const Launcher& launch);
  // Recomputed from the stored arrays. Waits for the device.
  Norms norms(const Launcher& launch) const;

 private:
  SolveResult solveToTolerance(const Launcher& launch);

  Settings settings_;
  System system_;
  Reduction reduction_;
  uint64_t workingBytes_ = 0;
  std::unique_ptr<Method> method_;
};

// Settings that solve as well as FP32 can.
Settings convergedSettings(Grid grid, bool solids);

// The same, for the scheme and the scene of a case, on its full grid and with dense storage.
Settings convergedSettings(const Setup& setup);

// Why these settings cannot solve on this grid or this device, apart from memory.
std::optional<std::string> whyNotSolvable(const Settings& settings, Grid grid, bool solids,
                                          const gpu::DeviceInfo& device);

}  // namespace pyro::explosion
