// Each solver against the same iterations on the CPU. The checks build on one another, so that a
// fault can be put down to one kernel.

#include <fmt/core.h>

#include "bench/verify/checker.hpp"
#include "bench/verify/seeded.hpp"
#include "reference/errors.hpp"
#include "sim/pressure/vcycle.hpp"

namespace pyro::bench {
namespace {

using reference::State;

// Too large for one group on two levels, and small enough for it.
constexpr Grid largeGrid{45, 34, 37};
constexpr Grid smallGrid{13, 7, 10};
constexpr Grid regularGrid{48, 32, 32};

Setup setupFor(const Settings& settings, Grid grid, bool obstacles) {
  Setup setup = seededSetup(settings, {0b011001}, obstacles);
  setup.grid = grid;
  return setup;
}

// A seeded pressure, and the divergence of a seeded velocity as its right-hand side.
State seedSystem(Checker& checker, sim::Simulation& simulation) {
  State state = seed(simulation, 2);
  reference::apply(state, "divergence");
  simulation.world().solver.rhs().upload(simulation.stream(), state.rhs.as<float>());
  download(simulation, sim::Data::rhs, state);
  checker.forgetKernels();
  return state;
}

// Each store of the pressure rounds it, and later sweeps spread that error without growing it much.
double solveBound(const Settings& settings) {
  const int storesInAnIteration =
      settings.multigrid() ? 2 * (settings.preSmooth + settings.postSmooth + 2) : 4;
  return settings.fixedIterations() * storesInAnIteration * roundingError(settings.halfPressure());
}

void checkSolve(Checker& checker, std::string_view name, const Setup& setup) {
  const auto simulation = checker.simulation(setup);
  State expected = seedSystem(checker, *simulation);
  sim::World& world = simulation->world();
  world.solver.solve(world.launch);
  reference::apply(expected, "solve");
  const auto actual = world.solver.pressure().download(simulation->stream()).as<double>();
  checker.report(name, reference::worstError(actual.values, expected.pressure.values),
                 solveBound(setup.settings));
}

sim::System systemOf(const sim::World& world) {
  return {&world.domain, 0, world.solver.pressure(), world.solver.rhs()};
}

void checkRestriction(Checker& checker, std::string_view name, Setup setup) {
  setup.settings.preSmooth = 0;
  const auto simulation = checker.simulation(setup);
  const State state = seedSystem(checker, *simulation);
  sim::World& world = simulation->world();
  gpu::Arena arena(checker.device());
  sim::VCycle cycle(arena, world.domain, setup.settings);
  sim::System system = systemOf(world);
  const sim::System& coarse = cycle.descend(world.launch.forSolver(), system, false);

  const reference::Poisson fine = state.equation();
  const bool symmetric = setup.settings.solver == Solver::mgpcg;
  const auto expected =
      fine.restrictTo(fine.coarser(symmetric), fine.residual(state.pressure, state.rhs), symmetric);
  const auto actual = coarse.rhs.download(simulation->stream()).as<double>();
  // The residual may be stored before it is summed.
  checker.report(name, reference::worstError(actual.values, expected.values),
                 4 * roundingError(setup.settings.halfPressure()));
}

void checkSmoothing(Checker& checker, const Setup& setup) {
  const auto simulation = checker.simulation(setup);
  State expected = seedSystem(checker, *simulation);
  sim::World& world = simulation->world();
  gpu::Arena arena(checker.device());
  sim::VCycle cycle(arena, world.domain, setup.settings);
  sim::System system = systemOf(world);
  cycle.descend(world.launch.forSolver(), system, false);

  const reference::Poisson equation = expected.equation();
  for (int half = 0; half < 2 * setup.settings.preSmooth; ++half)
    equation.relaxColour(expected.pressure, expected.rhs, half % 2, setup.settings.smootherOmega);
  const auto actual = system.pressure.download(simulation->stream()).as<double>();
  checker.report("vcycle-smoothing", reference::worstError(actual.values, expected.pressure.values),
                 2 * setup.settings.preSmooth * roundingError(setup.settings.halfPressure()));
}

void checkNorms(Checker& checker, const Setup& setup) {
  const auto simulation = checker.simulation(setup);
  const State state = seedSystem(checker, *simulation);
  const sim::Norms norms = simulation->world().solver.norms(simulation->world().launch);
  const double residual = reference::norm(state.equation().residual(state.pressure, state.rhs));
  const double error =
      reference::worstError({norms.residual / residual, norms.rhs / reference::norm(state.rhs),
                             norms.pressure / reference::norm(state.pressure)},
                            {1, 1, 1});
  checker.report("norms", error, roundingError(false));
}

void checkSolvers(Checker& checker, Settings settings, bool obstacles) {
  const auto with = [&](Solver solver, Grid grid) {
    settings.solver = solver;
    return setupFor(settings, grid, obstacles);
  };
  settings.sweeps = 3;
  checkNorms(checker, with(Solver::rbgs, largeGrid));
  checkSolve(checker, "jacobi", with(Solver::jacobi, largeGrid));
  checkSolve(checker, "rbgs", with(Solver::rbgs, largeGrid));
  checkSolve(checker, "sor", with(Solver::sor, largeGrid));
  for (const Solver solver : {Solver::vcycle, Solver::mgpcg}) {
    settings.cycles = 2;
    checkRestriction(checker, nameOf(solver) + "-restriction", with(solver, largeGrid));
    if (solver == Solver::vcycle) checkSmoothing(checker, with(solver, largeGrid));
    checkSolve(checker, nameOf(solver) + "-small", with(solver, smallGrid));
    // A second V-cycle would mend the faults of the first. Conjugate gradients shows in the second.
    settings.cycles = solver == Solver::mgpcg ? 2 : 1;
    checkSolve(checker, nameOf(solver), with(solver, largeGrid));
  }
  // Regular grids take a shorter path through every tuned kernel.
  settings.cycles = 1;
  for (const Solver solver : {Solver::jacobi, Solver::sor, Solver::vcycle, Solver::mgpcg}) {
    checkSolve(checker, nameOf(solver) + "-regular", with(solver, regularGrid));
  }
}

}  // namespace

std::vector<CheckGroup> solverChecks() {
  std::vector<CheckGroup> groups;
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    for (const SolverImpl impl : {SolverImpl::tuned, SolverImpl::textbook}) {
      for (const bool obstacles : {false, true}) {
        const Settings settings{.precision = precision, .solverImpl = impl};
        groups.push_back({fmt::format("solvers/{}/{}{}", nameOf(precision), nameOf(impl),
                                      obstacles ? "-obstacles" : ""),
                          precision,
                          [=](Checker& checker) { checkSolvers(checker, settings, obstacles); }});
      }
    }
  }
  return groups;
}

}  // namespace pyro::bench
