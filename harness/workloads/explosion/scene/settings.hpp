#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/choice.hpp"
#include "base/precision.hpp"
#include "record/stop.hpp"

namespace pyro::explosion {

enum class Rounding { nearest, native, stochastic };
constexpr auto choicesOf(Rounding /*tag*/) {
  return std::array{"nearest", "native", "stochastic"};
}

// Each choice halves the resolution of the one before it.
enum class Shadow { full, half, quarter, eighth };
constexpr auto choicesOf(Shadow /*tag*/) {
  return std::array{"full", "half", "quarter", "eighth"};
}

enum class VelocityGrid { full, half, quarter };
constexpr auto choicesOf(VelocityGrid /*tag*/) {
  return std::array{"full", "half", "quarter"};
}

enum class VelocityLayout { centred, staggered };
constexpr auto choicesOf(VelocityLayout /*tag*/) {
  return std::array{"centred", "staggered"};
}

enum class VelocityStorage { dense, adaptive };
constexpr auto choicesOf(VelocityStorage /*tag*/) {
  return std::array{"dense", "adaptive"};
}

enum class CoarseSolver { sweeps, direct };
constexpr auto choicesOf(CoarseSolver /*tag*/) {
  return std::array{"sweeps", "direct"};
}

enum class CyclePrecision { same, fp16 };
constexpr auto choicesOf(CyclePrecision /*tag*/) {
  return std::array{"same", "fp16"};
}

enum class ShadowMethod { march, sweep };
constexpr auto choicesOf(ShadowMethod /*tag*/) {
  return std::array{"march", "sweep"};
}

enum class Sparsity { dense, sparse };
constexpr auto choicesOf(Sparsity /*tag*/) {
  return std::array{"dense", "sparse"};
}

enum class Fusion { split, fused };
constexpr auto choicesOf(Fusion /*tag*/) {
  return std::array{"split", "fused"};
}

enum class Advection { maccormack, semiLagrangian, conservative };
constexpr auto choicesOf(Advection /*tag*/) {
  return std::array{"maccormack", "semi_lagrangian", "conservative"};
}

enum class Solver { vcycle, jacobi, rbgs, sor, mgpcg, direct };
constexpr auto choicesOf(Solver /*tag*/) {
  return std::array{"vcycle", "jacobi", "rbgs", "sor", "mgpcg", "direct"};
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
  std::optional<int> cycles{};  // unset, it is 1, or as many as iteratesUntilExact() takes
  int preSmooth = 2;
  int postSmooth = 2;
  double smootherOmega = 1.15;
  std::optional<double> tolerance{};
  int maxIterations = 1000;
  bool warmStart = true;
  std::optional<std::string> shaders{};
  std::vector<std::string> use{};
  VelocityGrid velocityGrid = VelocityGrid::full;
  Sparsity storage = Sparsity::dense;
  double sparseThreshold = 1e-3;
  std::optional<double> poolShare{};
  ShadowMethod shadowMethod = ShadowMethod::march;
  VelocityLayout velocityLayout = VelocityLayout::centred;
  CyclePrecision cyclePrecision = CyclePrecision::same;
  int substeps = 1;
  VelocityStorage velocityStorage = VelocityStorage::dense;
  CoarseSolver coarseSolver = CoarseSolver::sweeps;

  bool halfFields() const { return precision != Precision::fp32; }
  bool halfPressure() const { return precision == Precision::fp16; }
  bool isSparse() const { return storage == Sparsity::sparse; }
  bool isAdaptive() const { return velocityStorage == VelocityStorage::adaptive; }
  // The cells of the scalars along one of the velocity.
  int gridRatio() const { return 1 << static_cast<int>(velocityGrid); }
  bool storesApart() const { return isSparse() || gridRatio() > 1; }
  bool isStaggered() const { return velocityLayout == VelocityLayout::staggered; }
  bool conserves() const { return advection == Advection::conservative; }
  // The velocity and the scalars then have passes of their own.
  bool advectsApart() const { return storesApart() || isStaggered() || conserves(); }
  bool halfCycles() const { return cyclePrecision == CyclePrecision::fp16; }
  bool multigrid() const { return solver == Solver::vcycle || solver == Solver::mgpcg; }
  bool cyclesEndDirectly() const { return multigrid() && coarseSolver == CoarseSolver::direct; }
  bool relaxes() const { return !multigrid() && solver != Solver::direct; }
  // Sweeps or cycles, for a solve that does not stop by its residual.
  int fixedIterations() const { return relaxes() ? sweeps : cycles.value_or(1); }
  // Whether one direct solve is all, with no conjugate gradients around it.
  bool solvesAtOnce(bool solids) const {
    return solver == Solver::direct && !solids && !tolerance && fixedIterations() == 1;
  }
  // One direct solve is exact only in an empty box. Among solids it is repeated until it is.
  bool iteratesUntilExact(bool solids) const {
    return solver == Solver::direct && solids && !tolerance && !cycles;
  }
  bool stopsByResidual(bool solids) const { return tolerance || iteratesUntilExact(solids); }
  // Nothing if these settings go together.
  std::optional<std::string> whyUnsupported() const;
  // The defaults, with this one's scheme: conservative advection, a staggered velocity, both or
  // neither. A scheme has an answer of its own, where every other setting approximates one.
  Settings schemeAlone() const {
    return {.advection = conserves() ? advection : Advection::maccormack,
            .velocityLayout = velocityLayout};
  }
  // Takes over all that concerns the pressure solve.
  void useSolverOf(const Settings& other);
  // And all that concerns where the velocity and the scalars are stored.
  void useLayoutOf(const Settings& other);

  bool operator==(const Settings&) const = default;
};

}  // namespace pyro::explosion
