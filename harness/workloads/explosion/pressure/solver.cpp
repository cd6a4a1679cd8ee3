#include "explosion/pressure/solver.hpp"

#include <cmath>

#include <fmt/core.h>

#include "explosion/pressure/direct.hpp"
#include "explosion/pressure/vcycle.hpp"

namespace pyro::explosion {
namespace {

const Kernel normsKernel = Reduction::kernel("norms");

std::unique_ptr<Method> makeCycles(gpu::Arena& arena, const Domain& domain,
                                   const Settings& settings) {
  if (settings.halfCycles()) return makeHalfCycles(arena, domain, settings);
  return std::make_unique<VCycle>(arena, domain, settings);
}

std::unique_ptr<Method> makeMethod(gpu::Arena& arena, const Domain& domain,
                                   const Settings& settings) {
  switch (settings.solver) {
    case Solver::jacobi:
      return makeJacobi(arena, domain, settings);
    case Solver::rbgs:
    case Solver::sor:
      return makeRedBlack(settings);
    case Solver::mgpcg:
      return makeConjugateGradients(arena, domain, settings, makeCycles(arena, domain, settings));
    case Solver::direct:
      if (settings.solvesAtOnce(domain.hasSolids())) return makeDirect(arena, domain, settings);
      return makeConjugateGradients(arena, domain, settings, makeDirect(arena, domain, settings));
    case Solver::vcycle:
      break;
  }
  return makeCycles(arena, domain, settings);
}

}  // namespace

void sumSquares(const Launcher& launch, const System& system, const Reduction& reduction) {
  Launch dispatch{&normsKernel,
                  reduction.work(),
                  {reduction.partials(), system.domain->faces(), system.pressure, system.rhs},
                  kernels::SolverParams{system.level()},
                  2 * system.bytes() + system.faceBytes()};
  if (const FlowLevels* levels = system.rhs.levels())
    levels->bind(dispatch, levels->pool().table());
  launch(dispatch);
}

PressureSolver::PressureSolver(gpu::Arena& arena, const Domain& domain, const Settings& settings,
                               const FlowLevels* levels)
    : settings_(settings), system_{&domain}, reduction_(arena, domain.grid()) {
  const auto newArray = [&] {
    return levels ? Array(arena, *levels, settings) : Array(arena, domain.grid(), settings);
  };
  system_.rhs = newArray();
  const uint64_t before = arena.footprint().bytes;
  system_.pressure = newArray();
  method_ = levels ? makeLevelCycles(arena, domain, *levels, settings)
                   : makeMethod(arena, domain, settings);
  workingBytes_ = arena.footprint().bytes - before;
}

void PressureSolver::makeRoom(gpu::Arena& arena) {
  system_.rhs.makeRoom(arena);
  const uint64_t before = arena.footprint().bytes;
  system_.pressure.makeRoom(arena);
  method_->makeRoom(arena);
  workingBytes_ += arena.footprint().bytes - before;
}

SolveResult PressureSolver::solve(const Launcher& launch) {
  const Launcher solverLaunch = launch.forSolver();
  if (!settings_.warmStart && method_->takesGuess()) {
    launch.stream().setLabel(stage::pressure, "zero_guess");
    system_.pressure.clear(launch.stream());
  }
  method_->begin(solverLaunch);
  if (settings_.stopsByResidual(system_.domain->hasSolids())) return solveToTolerance(solverLaunch);
  for (int i = 0; i < settings_.fixedIterations(); ++i) method_->iterate(solverLaunch, system_);
  return {settings_.fixedIterations(), Stop::fixed};
}

SolveResult PressureSolver::solveToTolerance(const Launcher& launch) {
  ConvergenceWatch watch(settings_);
  // A zero guess has the residual 1, so it needs no first check.
  for (int done = 0, batch = settings_.warmStart ? 0 : watch.iterationsToNextCheck(0);;
       batch = watch.iterationsToNextCheck(done)) {
    for (int i = 0; i < batch; ++i) method_->iterate(launch, system_);
    done += batch;
    // The checks are part of the step's cost, but solvers are compared without them.
    launch.stream().setLabel(stage::simulate, "check_residual");
    const Norms now = norms(launch);
    if (now.rhs == 0) {
      // No residual is small relative to nothing, but the answer is known.
      if (now.pressure != 0) system_.pressure.clear(launch.stream());
      return {done, Stop::converged};
    }
    if (const std::optional<Stop> stop = watch.judge(done, now)) return {done, *stop};
  }
}

Norms PressureSolver::norms(const Launcher& launch) const {
  sumSquares(launch, system_, reduction_);
  const Reduction::Result total = reduction_.read(launch.stream());
  return {std::sqrt(total.sums.x), std::sqrt(total.sums.y), std::sqrt(total.sums.z), total.peaks.x};
}

Settings convergedSettings(Grid grid, bool solids) {
  // On a small grid, compiling the transforms or the tuned kernels takes longer than they save. A
  // software device even runs the textbook kernels faster.
  const bool isLarge = cellCount(grid) >= cellCount(Grid(64));
  bool directIsFaster = isLarge;
  for (const int side : {grid.x, grid.y, grid.z}) {
    directIsFaster =
        directIsFaster && side <= longestDirectSide({}) && largestPrimeFactor(side) <= 13;
  }
  return {.solver = solids           ? Solver::mgpcg
                    : directIsFaster ? Solver::direct
                                     : Solver::vcycle,
          .solverImpl = isLarge ? SolverImpl::tuned : SolverImpl::textbook,
          .tolerance = 1e-6,
          .maxIterations = 200};
}

Settings convergedSettings(const Setup& setup) {
  Settings settings = setup.settings.schemeAlone();
  settings.useSolverOf(convergedSettings(setup.grid, !setup.scene.obstacles.empty()));
  return settings;
}

std::optional<std::string> whyNotSolvable(const Settings& settings, Grid grid, bool solids,
                                          const gpu::DeviceInfo& device) {
  if (settings.cyclesEndDirectly()) {
    if (solids) return "coarse_solver direct knows nothing of obstacles; use sweeps";
    if (grid % 2 != Grid(0))
      return fmt::format("coarse_solver direct needs even sides, and the pressure has {}",
                         gridName(grid));
    do grid /= 2;
    while (!isDirectLevel(grid));
  }
  if (const int most = longestDirectSide(device.limits);
      (settings.solver == Solver::direct || settings.cyclesEndDirectly()) &&
      std::max({grid.x, grid.y, grid.z}) > most)
    return fmt::format("the direct solver takes sides of up to {} cells on this device", most);
  if ((settings.halfPressure() || settings.halfCycles()) && !device.whyNoFp16.empty())
    return "the device has no FP16 storage: " + device.whyNoFp16;
  return std::nullopt;
}

}  // namespace pyro::explosion
