#include "explosion/pressure/solver.hpp"

#include <cmath>

#include "explosion/pressure/vcycle.hpp"

namespace pyro::explosion {
namespace {

const gpu::Kernel normsKernel = Reduction::kernel("norms");

std::unique_ptr<Method> makeMethod(gpu::Arena& arena, const Domain& domain,
                                   const Settings& settings) {
  switch (settings.solver) {
    case Solver::jacobi:
      return makeJacobi(arena, domain, settings);
    case Solver::rbgs:
    case Solver::sor:
      return makeRedBlack(settings);
    case Solver::mgpcg:
      return makeConjugateGradients(arena, domain, settings);
    case Solver::vcycle:
      break;
  }
  return std::make_unique<VCycle>(arena, domain, settings);
}

}  // namespace

PressureSolver::PressureSolver(gpu::Arena& arena, const Domain& domain, const Settings& settings)
    : settings_(settings),
      system_{&domain, 0, {}, {arena, domain.grid(), settings}},
      reduction_(arena, domain.grid()) {
  const uint64_t before = arena.footprint().bytes;
  system_.pressure = {arena, domain.grid(), settings};
  method_ = makeMethod(arena, domain, settings);
  workingBytes_ = arena.footprint().bytes - before;
}

SolveResult PressureSolver::solve(const Launcher& launch) {
  const Launcher solverLaunch = launch.forSolver();
  if (!settings_.warmStart) {
    launch.stream().setLabel(stage::pressure, "zero_guess");
    system_.pressure.clear(launch.stream());
  }
  method_->begin(solverLaunch);
  if (settings_.tolerance) return solveToTolerance(solverLaunch);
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
  launch({&normsKernel,
          reduction_.work(),
          {reduction_.partials(), system_.domain->faces(), system_.pressure, system_.rhs},
          shader::SolverParams{system_.level()},
          2 * system_.bytes() + system_.faceBytes()});
  const Reduction::Result total = reduction_.read(launch.stream());
  return {std::sqrt(total.sums.x), std::sqrt(total.sums.y), std::sqrt(total.sums.z), total.peaks.x};
}

Settings convergedSettings(bool solids) {
  return {
      .solver = solids ? Solver::mgpcg : Solver::vcycle, .tolerance = 1e-6, .maxIterations = 200};
}

}  // namespace pyro::explosion
