// Each solver against the same iterations on the CPU. The checks build on one another, so that a
// fault can be put down to one kernel.

#include <fmt/core.h>

#include "base/random.hpp"
#include "explosion/cases/solve.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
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
  // Its levels must hold the obstacles, as those that a step chooses do.
  if (state.setup.settings.isAdaptive()) {
    ++state.step;
    for (const char* pass : {"choose_levels", "carry_pressure", "advect_velocity"})
      applyOnCpu(state, pass);
    state.carriedBurn = reference::Scalar(state.pressure.grid);
    upload(simulation, state);
    download(simulation, "pressure", state);
  }
  applyOnCpu(state, "divergence");
  applyOnCpu(state, "remove_mean");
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
  return settings.fixedIterations() * storesInAnIteration *
         roundingError(settings.halfPressure() || settings.halfCycles());
}

// In a closed box, any constant may be added to the pressure. On the long grids of an adaptive
// velocity, the coarsest level's sweeps turn a rounding of the residual into a large one. Solid
// cells, and those that are not stored, hold 0.
void matchConstant(reference::Samples& actual, const reference::Samples& expected) {
  double sum = 0;
  for (size_t i = 0; i < actual.size(); ++i) sum += actual[i] - expected[i];
  const auto isFluid = [](double value) { return value != 0; };
  const double mean = sum / static_cast<double>(std::ranges::count_if(expected, isFluid));
  for (size_t i = 0; i < actual.size(); ++i) actual[i] -= isFluid(expected[i]) ? mean : 0;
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
      .solve(expected, rhs, setup.settings, setup.settings.fixedIterations());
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

// Between them, the sides have every kind of stage, and the axes every pair of ends.
void addDirectChecks(std::vector<Check>& checks) {
  const auto add = [&](const char* name, Settings settings, Grid grid, Walls walls,
                       bool obstacles = false, Shapes shapes = Shapes::tuned) {
    settings.solver = Solver::direct;
    Setup setup = setupFor(settings, grid, obstacles);
    setup.scene.walls = walls;
    checks.push_back(checkOf(
        "solvers/" + nameOf(settings.precision) + "/direct", name, setup,
        [=](Checker& checker, const Setup& each) { return checkSolve(checker, each, shapes); }));
  };
  for (const Walls walls : {Walls{0b001110}, Walls{0b110001}, Walls::all()})
    add(fmt::format("walls-{}", walls.faces).c_str(), {}, {70, 27, 128}, walls);
  add("other-shapes", {}, {96, 25, 25}, {0b100100}, false, Shapes::other);
  add("obstacles", {.cycles = 3}, {18, 13, 13}, {0b011000}, true);
  add("small", {.precision = Precision::fp16}, Grid(12), {0b000100});
  add("fives-and-sevens", {}, {245, 11, 10}, {0b011001});
}

void addDirectEndChecks(std::vector<Check>& checks) {
  for (const auto& [solver, precision, walls] :
       {std::tuple(Solver::vcycle, Precision::fp16, Walls{0b000100}),
        {Solver::mgpcg, Precision::fp32, Walls::all()}}) {
    Setup setup = setupFor({.precision = precision,
                            .solver = solver,
                            .cycles = solver == Solver::mgpcg ? 2 : 1,
                            .coarseSolver = CoarseSolver::direct},
                           Grid(24), false);
    setup.scene.walls = walls;
    checks.push_back(
        checkOf("solvers/" + nameOf(precision) + "/direct", "ends-" + nameOf(solver), setup,
                [](Checker& checker, const Setup& each) { return checkSolve(checker, each); }));
  }
}

// Each cycle mends what FP16 has rounded in those before it.
Measurement checkHalfCycles(Checker& checker, const Setup& setup) {
  Random random(8);

  const Problem problem{
      reference::Scalar::from(setup.grid, [&](Cell) { return random.between(0, 1); }),
      {},
      setup.scene.walls};
  reference::Scalar expected(setup.grid);
  reference::Poisson(Mask(setup.grid), setup.scene.walls, false)
      .solve(expected, problem.rhs, setup.settings, setup.settings.fixedIterations());
  return {reference::worstError(
              solveProblem(checker.device(), problem, setup.settings, 0).pressure.values,
              expected.values),
          roundingError(false)};
}

// FP16 cycles must give the same for a residual far outside its range, either way.
Measurement checkScaling(Checker& checker, Setup setup) {
  Measurement worst;
  for (const double dt : {1e-7, 1e7}) {
    setup.scene.dt = dt;

    const Measurement measured = checkSolve(checker, setup);
    worst = {std::max(worst.error, measured.error), measured.bound};
  }
  return worst;
}

void addHalfCycleChecks(std::vector<Check>& checks) {
  const std::string group = "solvers/fp16/cycles";
  const auto add = [&](const char* name, Solver solver, int cycles, Grid grid, bool obstacles,
                       const auto& measure) {
    checks.push_back(checkOf(
        group, name,
        setupFor({.solver = solver, .cycles = cycles, .cyclePrecision = CyclePrecision::fp16}, grid,
                 obstacles),
        measure));
    checks.back().precision = Precision::fp16;
  };
  add("any-scale", Solver::vcycle, 1, regularGrid, false, checkScaling);
  add("mgpcg-obstacles", Solver::mgpcg, 2, largeGrid, true,
      [](Checker& checker, const Setup& setup) { return checkSolve(checker, setup); });
  add("to-the-floor-of-fp32", Solver::vcycle, 6, largeGrid, false, checkHalfCycles);
}

}  // namespace

Measurement checkSolve(Checker& checker, const Setup& setup, Shapes shapes) {
  const auto simulation = simulationFor(checker, setup, shapes);
  State expected = seedSystem(checker, *simulation);
  World& world = simulation->world();
  world.solver.solve(world.launch);
  applyOnCpu(expected, "solve");
  auto actual = world.solver.pressure().download(simulation->stream()).as<double>();
  if (setup.settings.isAdaptive() && setup.scene.walls == Walls::all())
    matchConstant(actual.values, expected.pressure.values);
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
  addDirectChecks(checks);
  addDirectEndChecks(checks);
  addHalfCycleChecks(checks);
  return checks;
}

}  // namespace pyro::explosion
