#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/choice.hpp"
#include "base/precision.hpp"
#include "record/stop.hpp"

namespace pyro::explosion {

enum class Rounding { nearest, native };
constexpr auto choicesOf(Rounding /*tag*/) {
  return std::array{"nearest", "native"};
}

enum class Shadow { full, half };
constexpr auto choicesOf(Shadow /*tag*/) {
  return std::array{"full", "half"};
}

enum class Fusion { split, fused };
constexpr auto choicesOf(Fusion /*tag*/) {
  return std::array{"split", "fused"};
}

enum class Advection { maccormack, semiLagrangian };
constexpr auto choicesOf(Advection /*tag*/) {
  return std::array{"maccormack", "semi_lagrangian"};
}

enum class Solver { vcycle, jacobi, rbgs, sor, mgpcg };
constexpr auto choicesOf(Solver /*tag*/) {
  return std::array{"vcycle", "jacobi", "rbgs", "sor", "mgpcg"};
}

enum class SolverImpl { tuned, textbook };
constexpr auto choicesOf(SolverImpl /*tag*/) {
  return std::array{"tuned", "textbook"};
}

// What tells one variant from another. A default here affects stored runs and never changes.
// settingKeys() names and bounds each member.
struct Settings {
  Precision precision = Precision::fp32;
  Rounding rounding = Rounding::nearest;
  Shadow shadow = Shadow::full;
  Fusion fusion = Fusion::split;
  Advection advection = Advection::maccormack;
  Solver solver = Solver::vcycle;
  SolverImpl solverImpl = SolverImpl::tuned;
  int sweeps = 24;
  double omega = 1.85;
  int cycles = 1;
  int preSmooth = 2;
  int postSmooth = 2;
  double smootherOmega = 1.15;
  std::optional<double> tolerance{};
  int maxIterations = 1000;
  bool warmStart = true;
  std::optional<std::string> shaders{};
  std::vector<std::string> use{};

  bool halfFields() const { return precision != Precision::fp32; }
  bool halfPressure() const { return precision == Precision::fp16; }
  bool multigrid() const { return solver == Solver::vcycle || solver == Solver::mgpcg; }
  // Sweeps or cycles, when there is no tolerance.
  int fixedIterations() const { return multigrid() ? cycles : sweeps; }
  // Takes over all that concerns the pressure solve.
  void useSolverOf(const Settings& other);

  bool operator==(const Settings&) const = default;
};

}  // namespace pyro::explosion
