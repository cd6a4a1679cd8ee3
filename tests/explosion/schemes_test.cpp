// Properties of the staggered velocity, conservative advection and the exact solvers.

#include "explosion/cases/solve.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/sim/meter.hpp"
#include "explosion/sim/soot_ledger.hpp"
#include "explosion/with_device.hpp"

namespace pyro::explosion {
namespace {

class Schemes : public WithDevice {
 protected:
  // Nothing burns or is emitted. The cells are a metre wide, and a step takes a second.
  explosion::Setup anyInertSetup(Settings settings, int turn) {
    settings.velocityGrid = turn % 4 == 3 ? VelocityGrid::half : VelocityGrid::full;
    settings.fusion = turn % 5 == 0 ? Fusion::fused : Fusion::split;
    explosion::Setup setup{.grid = anyGrid(18) + 4, .settings = settings};
    setup.scene = {.width = static_cast<double>(setup.grid.x),
                   .dt = 1,
                   .walls = anyWalls(),
                   .combustion = {.burnRate = 0, .cooling = 0},
                   .forces = {1e-4, 0.1, 0.1}};
    for (int i = 0; i < turn % 3; ++i) {
      setup.scene.obstacles.push_back({.kind = i == 0 ? ShapeKind::box : ShapeKind::sphere,
                                       .center = anyVector(0, 1) * Vec3(setup.grid),
                                       .size = i == 0 ? anyVector(1, 5) : Vec3(0),
                                       .radius = i == 0 ? 0 : random.between(1, 3),
                                       .velocity = turn % 2 == 0 ? Vec3(0) : anyVector(-0.8, 0.8)});
    }
    return setup;
  }

  Vec3 anyVector(double low, double high) {
    return {random.between(low, high), random.between(low, high), random.between(low, high)};
  }

  static reference::Vec4 sumOverFluid(Simulation& simulation) {
    const reference::State state = downloadFields(simulation);
    const Mask solid = reference::solidsOf(state.setup, simulation.world().time());
    reference::Vec4 sum(0);
    forEachCell(solid.grid, [&](Cell cell) {
      if (!solid[cell]) sum += state.scalars[cell];
    });
    return sum;
  }

  // Seeded, with empty solids as a run has them.
  static reference::State start(Simulation& simulation, int turn, double cellsPerStep) {
    reference::State state = seed(simulation, static_cast<uint64_t>(turn), cellsPerStep);
    applyOnCpu(state, "react_scalars");
    upload(simulation, state);
    return state;
  }

  const int turns = drawsOf(24);
  const Settings conserving{
      .advection = Advection::conservative, .solver = Solver::rbgs, .sweeps = 4};
};

TEST_F(Schemes, AClosedBoxKeepsItsFuelOxygenAndSootAtAnySpeed) {
  for (int turn = 0; turn < turns; ++turn) {
    explosion::Setup setup = anyInertSetup(conserving, turn);
    setup.scene.walls = Walls::all();
    if (turn >= turns / 2) setup.settings.velocityLayout = VelocityLayout::staggered;
    Simulation simulation(device(), setup, Output::none);
    start(simulation, turn, turn % 5 < 2 ? 10 : 1);
    const reference::Vec4 before = sumOverFluid(simulation);
    simulation.stepTo(5);
    const reference::State after = downloadFields(simulation);
    for (const int channel : {reference::fuel, reference::oxygen, reference::density}) {
      EXPECT_NEAR(sumOverFluid(simulation)[channel] / before[channel], 1, 1e-5) << turn;
      EXPECT_GE(std::ranges::min(reference::samplesOf(after.scalars, channel)), 0) << turn;
    }
    EXPECT_LE(reference::largestOf(after.scalars)[reference::temperature], 1500) << turn;
  }
}

TEST_F(Schemes, AnOpenBoxLosesOnlyWhatCrossesItsFaces) {
  for (int turn = 0; turn < turns; ++turn) {
    explosion::Setup setup = anyInertSetup(conserving, turn);
    setup.scene.initial.density = 0.2;
    Simulation simulation(device(), setup, Output::none);
    start(simulation, turn, turn % 5 < 2 ? 10 : 1);
    gpu::Arena arena(device());
    SootLedger ledger(arena, simulation);
    for (int step = 0; step < 5; ++step) ledger.step();
    EXPECT_LT(ledger.drift(sumOverFluid(simulation)[reference::density]).value_or(1), 1e-5) << turn;
  }
}

TEST_F(Schemes, AStaggeredProjectionLeavesNoDivergenceInAnyCell) {
  const Settings exact{
      .solver = Solver::mgpcg, .tolerance = 1e-6, .velocityLayout = VelocityLayout::staggered};
  for (int turn = 0; turn < turns / 2; ++turn) {
    Simulation simulation(device(), anyInertSetup(exact, turn), Output::none);
    reference::State state = start(simulation, turn, 1);
    simulation.step();
    for (const char* field : {"face_velocity", "rhs", "solids"}) download(simulation, field, state);
    const double before = reference::largestOf(state.rhs);
    for (const char* operation : {"diverge_faces", "remove_mean"}) applyOnCpu(state, operation);
    EXPECT_LT(reference::largestOf(state.rhs), 2e-5 * before) << turn;
  }
}

TEST_F(Schemes, TheLedgerChangesNoResultAndEveryRunIsTheSame) {
  const explosion::Setup setup = seededSetup({.precision = Precision::fp16,
                                              .rounding = Rounding::stochastic,
                                              .fusion = Fusion::fused,
                                              .advection = Advection::conservative,
                                              .solver = Solver::rbgs,
                                              .velocityLayout = VelocityLayout::staggered},
                                             Walls::floor(), false);
  Simulation plain(device(), setup, Output::none);
  Simulation counted(device(), setup, Output::none);
  gpu::Arena arena(device());
  SootLedger ledger(arena, counted);
  plain.stepTo(4);
  for (int step = 0; step < 4; ++step) ledger.step();
  EXPECT_EQ(reference::stateError(downloadFields(plain), downloadFields(counted)), 0);
}

TEST_F(Schemes, TheDirectSolveIsExactOnAnyGrid) {
  std::vector<Grid> grids{{31, 4, 17}, {5, 211, 4}, {4, 4, 770}};
  for (int turn = 0; turn < 3; ++turn) grids.push_back(anyGrid(40));
  for (const Grid grid : grids) {
    const Walls walls = anyWalls();
    // The pressure comes first here, so that no other solver is needed to know it.
    auto exact = reference::Scalar::from(grid, [&](Cell) { return random.between(-1, 1); });
    reference::removeSealedMeans(exact, Mask(grid), walls);
    const reference::Poisson equation(Mask(grid), walls, false);
    const Solution solution =
        solveProblem(device(), {equation.apply(exact), {}, walls}, {.solver = Solver::direct}, 0);
    EXPECT_LT(solution.residual, 1e-6) << gridName(grid) << " " << walls.faces;
    EXPECT_LT(reference::relativeError(solution.pressure.values, exact.values), 1e-3)
        << gridName(grid);
  }
}

TEST_F(Schemes, HalfCyclesGoOnWherePlainHalfStalls) {
  const Problem problem{
      reference::Scalar::from(Grid(32), [&](Cell) { return random.between(0, 1); }),
      {},
      Walls::floor()};
  const auto residualOf = [&](const Settings& settings) {
    return solveProblem(device(), problem, settings, 0).residual;
  };
  EXPECT_GT(residualOf({.precision = Precision::fp16, .cycles = 6}), 1e-2);
  EXPECT_LT(residualOf({.cycles = 6, .cyclePrecision = CyclePrecision::fp16}),
            1.2 * residualOf({.cycles = 6}));
}

TEST(ConvergedSettings, AreDirectOnlyWhereThatIsFaster) {
  EXPECT_EQ(convergedSettings(Grid(192), false).solver, Solver::direct);
  EXPECT_EQ(convergedSettings(Grid(192), true).solver, Solver::mgpcg);
  for (const Grid grid : {Grid(32), Grid(128, 127, 128), Grid(2048, 64, 64)})
    EXPECT_EQ(convergedSettings(grid, false).solver, Solver::vcycle) << gridName(grid);
}

}  // namespace
}  // namespace pyro::explosion
