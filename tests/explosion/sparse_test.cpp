// Sparse storage, a coarse velocity and the swept shadow.

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/scene/codecs.hpp"
#include "explosion/with_device.hpp"

namespace pyro::explosion {
namespace {

class Sparse : public WithDevice {
 protected:
  // Cells of a metre and steps of a second, in which nothing burns, cools or rises.
  static explosion::Setup stillAir(Grid grid) {
    return {.grid = grid,
            .scene = stillSceneOf(grid),
            .settings = {.solver = Solver::rbgs, .sweeps = 2, .storage = Sparsity::sparse},
            .frameSize = {40, 30}};
  }

  // In a corner of a box that is mostly empty.
  static explosion::Setup blast(const Settings& settings) {
    return {.grid = {61, 33, 18},
            .scene = {.emitters = {{.shape = {.center = {1.4, 1, 1.1}, .radius = 0.7},
                                    .stop = 0.1,
                                    .fuel = 0.5,
                                    .temperature = 900,
                                    .velocity = {0, 2, 0},
                                    .noise = 1}}},
            .settings = settings,
            .frameSize = {64, 36}};
  }

  struct Outcome {
    reference::State fields;
    Picture picture;
    double activeShare;
  };
  static Outcome after(const explosion::Setup& setup, int steps) {
    Simulation simulation(device(), setup, Output::frame);
    simulation.stepTo(steps);
    simulation.render();
    const BlockPool* pool = simulation.world().poolOf("scalars");
    return {downloadFields(simulation), simulation.picture(),
            pool ? pool->activeShare(simulation.stream()) : 1};
  }

  // Returns the sparse one.
  static Outcome expectToMatchDense(explosion::Setup setup, int steps, double bound) {
    Outcome sparse = after(setup, steps);
    setup.settings.storage = Sparsity::dense;
    const Outcome dense = after(setup, steps);
    EXPECT_LT(reference::stateError(sparse.fields, dense.fields), bound);
    EXPECT_GT(psnr(sparse.picture, dense.picture), 55);
    return sparse;
  }
};

TEST_F(Sparse, ABlastBesideAnObstacleMatchesDenseStorage) {
  for (const VelocityGrid velocityGrid : {VelocityGrid::full, VelocityGrid::half}) {
    explosion::Setup setup = blast({.fusion = Fusion::fused,
                                    .advection = Advection::semiLagrangian,
                                    .solver = Solver::sor,
                                    .sweeps = 6,
                                    .velocityGrid = velocityGrid,
                                    .storage = Sparsity::sparse});
    // One sweeps through the smoke, and the other lies in its shadow, far from any of it.
    setup.scene.obstacles = {{.center = {2.6, 1.4, 1.1}, .radius = 0.5, .velocity = {-6, 0, 0}},
                             {.center = {7.2, 1, 1.1}, .radius = 0.6}};
    setup.scene.light.direction = {1, 0, 0};
    EXPECT_LT(expectToMatchDense(setup, 9, 1e-3).activeShare, 0.5);
  }
}

TEST_F(Sparse, APuffThatCrossesSeveralBlocksInAStepArrivesWhole) {
  // The last is too fast to be searched for.
  for (const double cellsAStep : {37.5, -52.0, 70.0}) {
    SCOPED_TRACE(cellsAStep);
    explosion::Setup setup = stillAir({301, 34, 5});
    setup.settings.velocityGrid = VelocityGrid::half;
    setup.scene.initial.velocity = {cellsAStep, 0, 0};
    setup.scene.emitters = {{.shape = {.center = {150, 8, 2.5}, .radius = 4},
                             .stop = 0.5,
                             .density = 1,
                             .velocity = {cellsAStep, 0, 0}}};
    const Outcome outcome = expectToMatchDense(setup, 3, 1e-3);
    EXPECT_GT((outcome.fields.scalars[{150 + 2 * cellsAStep, 8, 2}][reference::density]), 0.99);
    EXPECT_EQ((outcome.fields.scalars[{150, 8, 2}][reference::density]), 0);
    EXPECT_EQ(outcome.activeShare < 0.2, cellsAStep < 60);
  }
}

TEST_F(Sparse, AirThatIsFullOfSmokeCoolsAndComesInAsInDenseStorage) {
  explosion::Setup setup = stillAir({33, 17, 4});
  setup.scene.combustion.cooling = 0.1;
  // Fainter than the threshold, too.
  setup.scene.initial = {.temperature = 0.5, .density = 5e-4, .velocity = {1.5, 0, 0}};
  EXPECT_EQ(expectToMatchDense(setup, 4, 1e-4).activeShare, 1);
}

TEST_F(Sparse, APoolGrowsWithoutChangingTheResultOrSaysThatItIsFull) {
  explosion::Setup setup = stillAir({181, 61, 4});
  setup.scene.emitters = {
      {.shape = {.center = {20, 20, 2}, .radius = 3}, .density = 1},
      {.shape = {.center = {120, 30, 2}, .radius = 28}, .start = 1.5, .density = 1}};
  Simulation growing(device(), setup, Output::none);
  growing.stepTo(2);
  const uint64_t before = growing.peakBytes();
  // The first emitter's smoke must survive the move.
  growing.world().setup.scene.emitters.front().stop = 0;
  growing.step();
  EXPECT_GT(growing.peakBytes(), before);
  setup.settings.poolShare = 1;
  EXPECT_LT(reference::stateError(downloadFields(growing), after(setup, 3).fields), 1e-5);

  setup.settings.poolShare = 0.25;
  EXPECT_THAT(errorOf<PoolFull>([&] { after(setup, 3); }),
              AllOf(HasSubstr("at step 3"), HasSubstr("raise pool_share to 0.")));
}

TEST_F(Sparse, RehearsedFramesNeverWaitForTheHostAndRepeatExactly) {
  const explosion::Setup setup =
      blast({.velocityGrid = VelocityGrid::half, .storage = Sparsity::sparse});
  gpu::Arena arena(device());
  Snapshot state(arena, setup);
  Simulation simulation(device(), setup, Output::frame);
  simulation.stepTo(2);
  state.save(simulation.world());
  simulation.rehearse(state, 3);
  const reference::State first = downloadFields(simulation);

  state.restore(simulation.world());
  // A wait would end the span.
  EXPECT_EQ(simulation.stream().timed(gpu::Granularity::whole, [&] { simulation.frame(); }).size(),
            1);
  simulation.stepTo(5);
  EXPECT_EQ(reference::stateError(downloadFields(simulation), first), 0);
  EXPECT_EQ(reference::stateError(after(setup, 5).fields, first), 0);
}

TEST_F(Sparse, ACoarseVelocityGetsAllOfTheLiftAndTheExpansion) {
  for (const VelocityGrid velocityGrid : {VelocityGrid::half, VelocityGrid::quarter}) {
    const explosion::Setup setup =
        seededSetup({.velocityGrid = velocityGrid}, Walls::none(), false);
    const int ratio = setup.settings.gridRatio();
    Simulation simulation(device(), setup, Output::none);
    const reference::State before = seed(simulation, 3);
    for (const char* pass : {"react_scalars", "force_velocity"}) simulation.record(basicPass(pass));
    reference::State state = downloadFields(simulation);
    for (const char* field : {"burn", "carried_burn"}) download(simulation, field, state);

    glm::dvec2 fine(0);
    glm::dvec2 coarse(0);
    const Forces& forces = setup.scene.forces;
    forEachCell(setup.grid, [&](Cell cell) {
      const reference::Vec4 gas = state.scalars[cell];
      fine += glm::dvec2((forces.buoyancy * gas.z - forces.weight * gas.w) * setup.scene.dt,
                         state.burn[cell]);
      coarse.x += (state.velocity[cell / ratio] - before.velocity[cell / ratio]).y;
    });
    for (const double burn : state.carriedBurn.values) coarse.y += burn * ratio * ratio * ratio;
    EXPECT_NEAR(coarse.x / fine.x, 1, 1e-5);
    EXPECT_NEAR(coarse.y / fine.y, 1, 1e-5);
  }
}

TEST_F(Sparse, ASweepGivesTheShadowOfAFineMarchUnderAnyLight) {
  for (const Vec3 light :
       {Vec3(-0.4, -1, -0.3), Vec3(1, 0.7, 0), Vec3(0.2, 0.3, -1), Vec3(1, 1, 1)}) {
    const auto shadowBy = [&](ShadowMethod method) {
      explosion::Setup setup = seededSetup({.shadowMethod = method}, Walls::none(), false);
      setup.scene.light.direction = light;
      setup.render.shadowSteps = 64;
      Simulation simulation(device(), setup, Output::frame);
      reference::State state = seed(simulation, 2);
      simulation.render();
      download(simulation, "shadow", state);
      return state.shadow.values;
    };
    EXPECT_LT(
        reference::relativeError(shadowBy(ShadowMethod::sweep), shadowBy(ShadowMethod::march)),
        0.04);
  }
}

TEST_F(Sparse, AnyGridAndSettingsFollowTheReference) {
  for (int trial = 0; trial < 3; ++trial) {
    const Settings settings{.precision = static_cast<Precision>(upTo(2)),
                            .shadow = static_cast<Shadow>(upTo(3)),
                            .fusion = static_cast<Fusion>(upTo(1)),
                            .solver = Solver::rbgs,
                            .velocityGrid = static_cast<VelocityGrid>(trial % 3),
                            .storage = Sparsity::sparse,
                            .sparseThreshold = faintThreshold,
                            .shadowMethod = static_cast<ShadowMethod>(upTo(1))};
    explosion::Setup setup = seededSetup(settings, anyWalls(), upTo(2) == 0);
    setup.grid = trial == 2 ? Grid(4) : anyGrid(36);
    setup.scene.width = 0.2 * setup.grid.x;
    SCOPED_TRACE(gridName(setup.grid) + oneLine(settingsCodec().write(settings)));
    Checker checker(device(), [](Precision, Grid) { return Tunings(); });
    for (const Check& check : checksOfFrame("", setup)) {
      const CheckResult result = checker.run(check);
      EXPECT_TRUE(result.passed())
          << check.name << ": " << result.error.value_or(-1) << result.fault;
    }
  }
}

}  // namespace

}  // namespace pyro::explosion
