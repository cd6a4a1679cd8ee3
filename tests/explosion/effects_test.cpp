// Shapes, paths, weather, substeps and resampling.

#include <numbers>
#include <numeric>

#include "explosion/checks/seeded.hpp"
#include "explosion/files/resample.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/sim/meter.hpp"
#include "explosion/sim/soot_ledger.hpp"
#include "explosion/with_device.hpp"

namespace pyro::explosion {
namespace {

using reference::density;

class Effects : public WithDevice {
 protected:
  // Nothing burns, cools or rises. The cells are a metre wide, and a step takes a second.
  static explosion::Setup stillAir(Grid grid) {
    return {.grid = grid,
            .scene = stillSceneOf(grid),
            .settings = {.fusion = Fusion::fused, .solver = Solver::rbgs, .sweeps = 1}};
  }

  static reference::State after(const explosion::Setup& setup, int steps) {
    Simulation simulation(device(), setup, Output::none);
    simulation.stepTo(steps);
    reference::State state = downloadFields(simulation);
    download(simulation, "solids", state);
    return state;
  }
};

TEST_F(Effects, AFastEmitterLeavesATrailAndNotBeads) {
  explosion::Setup setup = stillAir({64, 9, 9});
  setup.scene.emitters = {
      {.shape = {.radius = 1.5, .path = {{0, {2, 4.5, 4.5}}, {3, {62, 4.5, 4.5}}}}, .density = 1}};
  const reference::State state = after(setup, 2);
  for (int x = 2; x < 64; ++x) {
    if (x == 42 || x == 43) continue;
    EXPECT_NEAR(state.scalars[Cell(x, 5, 4)][density], x < 42 ? 1 : 0, 1e-5) << x;
    EXPECT_NEAR(state.scalars[Cell(x, 6, 4)][density], 0, 1e-5) << x;
  }
}

TEST_F(Effects, AnEmitterFillsTheVolumeOfItsShape) {
  const double pi = std::numbers::pi;
  const std::vector<std::pair<Shape, double>> volumes{
      {{.kind = ShapeKind::box, .center = Vec3(16), .size = {20, 12, 9}}, 20 * 12 * 9},
      {{.kind = ShapeKind::capsule, .from = {10, 16, 16}, .to = {22, 16, 16}, .radius = 6},
       pi * 36 * (12 + 8)},
      {{.kind = ShapeKind::cone, .from = {4, 16, 16}, .to = {28, 16, 16}, .radius = 9},
       pi * 81 * 24 / 3}};
  for (const auto& [shape, volume] : volumes) {
    explosion::Setup setup = stillAir(Grid(32));
    setup.scene.emitters = {{.shape = shape, .density = 1}};
    const reference::Samples soot = reference::samplesOf(after(setup, 1).scalars, density);
    EXPECT_NEAR(std::accumulate(soot.begin(), soot.end(), 0.0) / volume, 1, 0.04)
        << nameOf(shape.kind);
  }
}

TEST_F(Effects, AnObstacleFollowsItsPathAndThenRests) {
  explosion::Setup setup = stillAir({16, 16, 8});
  setup.scene.obstacles = {
      {.radius = 1.2,
       .path = {{1, {2.5, 2.5, 4.5}}, {3, {12.5, 2.5, 4.5}}, {4, {12.5, 10.5, 4.5}}}}};
  const std::vector<std::pair<Cell, Vec3>> expected{{{2, 2, 4}, {0, 0, 0}},
                                                    {{7, 2, 4}, {5, 0, 0}},
                                                    {{12, 2, 4}, {5, 0, 0}},
                                                    {{12, 10, 4}, {0, 8, 0}},
                                                    {{12, 10, 4}, {0, 0, 0}}};
  int step = 0;
  for (const auto& [cell, velocity] : expected) {
    const reference::State state = after(setup, ++step);
    EXPECT_EQ(std::ranges::count(state.solid.values, 1), 7) << step;
    EXPECT_TRUE(state.solid[cell]) << step;
    EXPECT_EQ(state.velocity[cell], velocity) << step;
  }
}

TEST_F(Effects, DragAndDissipationGoAtTheirRates) {
  explosion::Setup setup = stillAir(Grid(32));
  setup.scene.dt = 0.1;
  setup.scene.initial.density = 1;
  setup.scene.forces = {0, 0, 0, {0.2, 0, -0.1}, 2};
  setup.scene.combustion.dissipation = 0.5;
  const reference::State state = after(setup, 5);
  EXPECT_LT(glm::distance(state.velocity[Cell(16)], Vec3(0.2, 0, -0.1) * (1 - std::exp(-1))), 1e-6);
  EXPECT_NEAR(state.scalars[Cell(16)][density], std::exp(-0.25), 1e-6);
}

TEST_F(Effects, TheLedgerExplainsDissipationAndSubsteps) {
  for (const Fusion fusion : {Fusion::split, Fusion::fused}) {
    const explosion::Setup setup = withWeather(seededSetup({.fusion = fusion,
                                                            .advection = Advection::conservative,
                                                            .solver = Solver::rbgs,
                                                            .substeps = 2},
                                                           Walls::floor(), false));
    Simulation simulation(device(), setup, Output::none);
    gpu::Arena arena(device());
    SootLedger ledger(arena, simulation);
    for (int step = 0; step < 3; ++step) ledger.step();
    EXPECT_LT(ledger.drift(Meter(arena, setup.grid).totals(simulation.world()).soot).value_or(1),
              1e-5);
  }
}

TEST_F(Effects, SubstepsAreShorterSteps) {
  explosion::Setup setup =
      seededSetup({.fusion = Fusion::fused, .solver = Solver::rbgs}, Walls::floor(), false);
  setup.scene.emitters.front().stop = 0.07;
  explosion::Setup shorter = setup;
  shorter.scene.dt /= 4;
  setup.settings.substeps = 4;
  EXPECT_EQ(reference::stateError(after(setup, 2), after(shorter, 8)), 0);

  // A state knows its time, whatever the substeps of the variant that made it.
  gpu::Arena arena(device());
  Snapshot snapshot(arena, shorter);
  Simulation maker(device(), shorter, Output::none);
  maker.stepTo(3);
  snapshot.save(maker.world());
  Simulation variant(device(), setup, Output::none);
  snapshot.restore(variant.world());
  EXPECT_DOUBLE_EQ(variant.world().time(), 3 * setup.scene.dt);
}

TEST_F(Effects, ResamplingKeepsTheMeanAndTheRange) {
  const auto meanOf = [](const Volume<float>& volume) {
    return std::accumulate(volume.values.begin(), volume.values.end(), 0.0) /
           static_cast<double>(volume.values.size());
  };
  for (int turn = 0; turn < 20; ++turn) {
    const auto source =
        Volume<float>::from(anyGrid(20), [&](Cell) { return upTo(30) == 0 ? 9 : 1; });
    const Volume<float> target = resampled(source, anyGrid(30));
    EXPECT_NEAR(meanOf(target), meanOf(source), 1e-5);
    EXPECT_GE(std::ranges::min(target.values), 1 - 1e-6);
    EXPECT_LE(std::ranges::max(target.values), 9 + 1e-5);
    EXPECT_EQ(resampled(source, source.grid).values, source.values);
  }
}

}  // namespace
}  // namespace pyro::explosion
