// Each solver against the same iterations on the CPU. The checks build on one another, so that a
// fault can be put down to one kernel.

#include <fmt/core.h>

#include "base/random.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/measure/solve.hpp"
#include "explosion/pressure/vcycle.hpp"
#include "explosion/reference/errors.hpp"

namespace pyro::explosion {
namespace {

using reference::State;

// Too large for one group on two levels, and small enough for it.
constexpr Grid largeGrid{45, 34, 37};
constexpr Grid smallGrid{13, 7, 10};
constexpr Grid regularGrid{48, 32, 32};
// Its rows are too long for one group.
constexpr Grid wideGrid{267, 13, 18};

Setup setupFor(const Settings& settings, Grid grid, bool obstacles) {
  Setup setup = seededSetup(settings, {0b011001}, obstacles);
  setup.grid = grid;
  return setup;
}

// A seeded pressure, and the divergence of a seeded velocity as its right-hand side.
State seedSystem(Checker& checker, Simulation& simulation) {
  State state = seed(simulation, 2);
  reference::apply(state, "divergence");
  reference::apply(state, "remove_mean");
  simulation.world().solver.rhs().upload(simulation.stream(), state.rhs.as<float>());
  download(simulation, "rhs", state);
  checker.forgetKernels();
  // The solver's results depend on the faces too, so their kernels belong to its checks.
  simulation.world().domain.update(simulation.world().launch);
  return state;
}

// Each store of the pressure rounds it, and later sweeps spread that error without growing it much.
double solveBound(const Settings& settings) {
  const int storesInAnIteration =
      settings.multigrid() ? 2 * (settings.preSmooth + settings.postSmooth + 2) : 4;
  return settings.fixedIterations() * storesInAnIteration * roundingError(settings.halfPressure());
}

System systemOf(const World& world) {
  return {&world.domain, 0, world.solver.pressure(), world.solver.rhs()};
}

Measurement checkRestriction(Checker& checker, Setup setup) {
  setup.settings.preSmooth = 0;
  const auto simulation = simulationFor(checker, setup);
  const State state = seedSystem(checker, *simulation);
  World& world = simulation->world();
  gpu::Arena arena(checker.device());
  VCycle cycle(arena, world.domain, setup.settings);
  System system = systemOf(world);
  const System& coarse = cycle.descend(world.launch.forSolver(), system, false);

  const reference::Poisson fine = state.equation();
  const bool symmetric = setup.settings.solver == Solver::mgpcg;
  const auto expected =
      fine.restrictTo(fine.coarser(symmetric), fine.residual(state.pressure, state.rhs), symmetric);
  const auto actual = coarse.rhs.download(simulation->stream()).as<double>();
  // The residual may be stored before it is summed.
  return {reference::worstError(actual.values, expected.values),
          4 * roundingError(setup.settings.halfPressure())};
}

Measurement checkSmoothing(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  State expected = seedSystem(checker, *simulation);
  World& world = simulation->world();
  gpu::Arena arena(checker.device());
  VCycle cycle(arena, world.domain, setup.settings);
  System system = systemOf(world);
  cycle.descend(world.launch.forSolver(), system, false);

  const reference::Poisson equation = expected.equation();
  for (int half = 0; half < 2 * setup.settings.preSmooth; ++half)
    equation.relaxColour(expected.pressure, expected.rhs, half % 2, setup.settings.smootherOmega);
  const auto actual = system.pressure.download(simulation->stream()).as<double>();
  return {reference::worstError(actual.values, expected.pressure.values),
          2 * setup.settings.preSmooth * roundingError(setup.settings.halfPressure())};
}

Measurement checkNorms(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  const State state = seedSystem(checker, *simulation);
  const Norms norms = simulation->world().solver.norms(simulation->world().launch);
  const double residual = reference::norm(state.equation().residual(state.pressure, state.rhs));
  const double largest =
      std::max(reference::largestOf(state.pressure), reference::largestOf(state.rhs));
  const double error = reference::worstError(
      {norms.residual / residual, norms.rhs / reference::norm(state.rhs),
       norms.pressure / reference::norm(state.pressure), norms.largestValue / largest},
      {1, 1, 1, 1});
  return {error, roundingError(false)};
}

// Random solids make regions of every size and shape, and each face is in turn the only open one.
Measurement checkSealedRegions(Checker& checker, const Settings& settings) {
  Random random(5);
  double error = 0;
  const auto tryMask = [&](Grid grid, Walls walls, double solidShare) {
    const Mask solid = Mask::from(grid, [&](Cell) { return random.between(0, 1) < solidShare; });
    gpu::Arena arena(checker.device());
    Domain domain(arena, grid, walls, SolidsPlan::of(solid), Solver::rbgs);
    const Launcher launch(checker.device(), settings, true);
    domain.setSolids(launch, SolidBits(solid));
    const Array array(arena, grid, settings);
    array.upload(launch.stream(), Volume<float>::from(grid, [&](Cell cell) {
                   return cell.z * 0.1 + random.between(1, 3);
                 }));
    auto expected = array.download(launch.stream()).as<double>();
    reference::removeSealedMeans(expected, solid, walls);
    domain.regions().removeMeans(launch, array);
    error =
        std::max(error, reference::worstError(array.download(launch.stream()).as<double>().values,
                                              expected.values));
  };
  for (int face = 0; face < faceCount; ++face)
    tryMask({65, 7, 6}, {Walls::all().faces ^ 1U << face}, 0.65);
  tryMask({100, 6, 5}, Walls::all(), 0.02);
  tryMask({5, 100, 90}, Walls::all(), 0.45);
  return {error, roundingError(settings.halfPressure())};
}

// On a regular grid and an odd one, between each set of walls. The values are tiny, as they are in
// air that hardly moves.
Measurement checkWallsAndFaintValues(Checker& checker, Setup setup) {
  setup.scene.dt = 1000;
  setup.scene.obstacles.clear();
  Measurement worst;
  for (const Grid grid : {Grid(24), Grid(27, 19, 14)}) {
    for (const Walls walls : tellingWalls) {
      setup.grid = grid;
      setup.scene.walls = walls;
      const Measurement measured = checkSolve(checker, setup);
      worst = {std::max(worst.error, measured.error), measured.bound};
    }
  }
  return worst;
}

Measurement checkAmongSolids(Checker& checker, const Setup& setup, const Mask& solid,
                             Random& random) {
  auto rhs = reference::Scalar::from(
      setup.grid, [&](Cell cell) { return solid[cell] ? 0 : random.between(0, 1); });
  const Solution actual =
      solveProblem(checker.device(), {rhs, solid, setup.scene.walls}, setup.settings, 0);
  reference::removeSealedMeans(rhs, solid, setup.scene.walls);
  reference::Scalar expected(setup.grid);
  reference::Poisson(solid, setup.scene.walls, true)
      .solve(expected, rhs, setup.settings, setup.settings.cycles);
  return {reference::worstError(actual.pressure.values, expected.values),
          solveBound(setup.settings)};
}

// Random solids put every arrangement of children under a coarse cell, at the grid's edges too.
Measurement checkMaze(Checker& checker, const Setup& setup) {
  Random random(6);
  const Mask solid = Mask::from(setup.grid, [&](Cell) { return random.between(0, 1) < 0.35; });
  return checkAmongSolids(checker, setup, solid, random);
}

// A thin plate across each axis parts coarse cells that are otherwise wide open.
Measurement checkPlates(Checker& checker, const Setup& setup) {
  Random random(7);
  const Mask solid = Mask::from(setup.grid, [](Cell cell) {
    return (cell.x == 21 && cell.y > 2) || (cell.y == 9 && cell.z > 2) ||
           (cell.z == 17 && cell.x > 2);
  });
  return checkAmongSolids(checker, setup, solid, random);
}

void addSolverChecks(const Settings& base, bool obstacles, std::vector<Check>& checks) {
  const std::string group = fmt::format("solvers/{}/{}{}", nameOf(base.precision),
                                        nameOf(base.solverImpl), obstacles ? "-obstacles" : "");
  const auto add = [&](const std::string& name, Solver solver, Grid grid, int cycles,
                       const std::function<Measurement(Checker&, const Setup&)>& measure) {
    Settings settings = base;
    settings.solver = solver;
    settings.sweeps = 3;
    settings.cycles = cycles;
    checks.push_back({group, name, base.precision, [=](Checker& checker) {
                        return measure(checker, setupFor(settings, grid, obstacles));
                      }});
  };
  const auto solve = [](Checker& checker, const Setup& setup) {
    return checkSolve(checker, setup);
  };
  add("norms", Solver::rbgs, largeGrid, 1, checkNorms);
  for (const Solver solver : {Solver::jacobi, Solver::rbgs, Solver::sor})
    add(nameOf(solver), solver, largeGrid, 1, solve);
  for (const Solver solver : {Solver::vcycle, Solver::mgpcg}) {
    add(nameOf(solver) + "-restriction", solver, largeGrid, 1, checkRestriction);
    if (solver == Solver::vcycle) add("vcycle-smoothing", solver, largeGrid, 1, checkSmoothing);
    add(nameOf(solver) + "-small", solver, smallGrid, 2, solve);
    // A second V-cycle would mend the faults of the first. Conjugate gradients shows in the second.
    add(nameOf(solver), solver, largeGrid, solver == Solver::mgpcg ? 2 : 1, solve);
  }
  // Regular grids take a shorter path through every tuned kernel.
  for (const Solver solver : {Solver::jacobi, Solver::sor, Solver::vcycle, Solver::mgpcg})
    add(nameOf(solver) + "-regular", solver, regularGrid, 1, solve);
  if (obstacles) {
    checks.push_back({group, "sealed-regions", base.precision,
                      [=](Checker& checker) { return checkSealedRegions(checker, base); }});
  }
  if (base.halfPressure()) return;
  for (const Solver solver : {Solver::vcycle, Solver::mgpcg}) {
    if (obstacles) add(nameOf(solver) + "-maze", solver, {29, 22, 19}, 1, checkMaze);
    if (obstacles) add(nameOf(solver) + "-plates", solver, {28, 24, 24}, 1, checkPlates);
    // Its coarsest level is as large as one may be.
    if (!obstacles) add(nameOf(solver) + "-coarsest", solver, Grid(16), 1, solve);
    if (!obstacles) add(nameOf(solver) + "-walls", solver, {}, 1, checkWallsAndFaintValues);
  }
  if (base.solverImpl == SolverImpl::textbook) return;

  // With the walls on the other faces, too.
  const auto solveInOtherShapes = [](Checker& checker, Setup setup) {
    setup.scene.walls.faces ^= Walls::all().faces;
    return checkSolve(checker, setup, Shapes::other);
  };
  add("sor-other-shapes", Solver::sor, largeGrid, 1, solveInOtherShapes);
  add("vcycle-other-shapes", Solver::vcycle, obstacles ? regularGrid : wideGrid, 1,
      solveInOtherShapes);
  add("mgpcg-other-shapes", Solver::mgpcg, obstacles ? largeGrid - 3 : regularGrid, 3,
      solveInOtherShapes);
}

}  // namespace

Measurement checkSolve(Checker& checker, const Setup& setup, Shapes shapes) {
  const auto simulation = simulationFor(checker, setup, shapes);
  State expected = seedSystem(checker, *simulation);
  World& world = simulation->world();
  world.solver.solve(world.launch);
  reference::apply(expected, "solve");
  const auto actual = world.solver.pressure().download(simulation->stream()).as<double>();
  return {reference::worstError(actual.values, expected.pressure.values),
          solveBound(setup.settings)};
}

std::vector<Check> solverChecks() {
  std::vector<Check> checks;
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    for (const SolverImpl impl : {SolverImpl::tuned, SolverImpl::textbook}) {
      for (const bool obstacles : {false, true})
        addSolverChecks({.precision = precision, .solverImpl = impl}, obstacles, checks);
    }
  }
  return checks;
}

}  // namespace pyro::explosion
