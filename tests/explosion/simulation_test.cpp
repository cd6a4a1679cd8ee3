// The dense simulation and its solvers.

#include "base/random.hpp"
#include "explosion/cases/solve.hpp"
#include "explosion/checks/case_check.hpp"
#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reading/case_setup.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/with_device.hpp"
#include "scenario/document.hpp"

namespace pyro::explosion {
namespace {

using reference::samplesOf;
using reference::Scalar;

class OnDevice : public WithDevice {
 protected:
  Scalar noisyBlob(Grid grid) {
    return Scalar::from(grid, [&](Cell cell) {
      const Vec3 offset = (Vec3(cell) + 0.5) / Vec3(grid) - Vec3(0.5, 0.3, 0.5);
      return std::exp(-(offset.x * offset.x + offset.y * offset.y + offset.z * offset.z) / 0.03) *
             random.between(0.2, 1.8);
    });
  }

  double gainPerCycle(Grid grid, Walls walls) {
    const Problem problem{noisyBlob(grid), {}, walls};
    const auto after = [&](int cycles) {
      return solveProblem(device(), problem, {.cycles = cycles}, 0).residual;
    };
    return std::sqrt(after(3) / after(1));
  }

  // The middle of an explosion, from which two settings must go on alike.
  class MidExplosion {
   public:
    MidExplosion() {
      Simulation maker(device(), setup_, Output::none);
      maker.stepTo(10);
      state_.save(maker.world());
    }

    void expectAgreement(const Settings& first, const Settings& second) const {
      const auto [a, laterA] = afterOneStepAndTen(first);
      const auto [b, laterB] = afterOneStepAndTen(second);
      EXPECT_LT(reference::worstError(samplesOf(a.velocity), samplesOf(b.velocity)), 2e-5);
      for (int channel = 0; channel < 4; ++channel) {
        EXPECT_LT(
            reference::worstError(samplesOf(a.scalars, channel), samplesOf(b.scalars, channel)),
            2e-6);
      }
      EXPECT_LT(reference::stateError(laterA, laterB), 5e-3);
    }

   private:
    std::pair<reference::State, reference::State> afterOneStepAndTen(
        const Settings& settings) const {
      explosion::Setup setup = setup_;
      setup.settings = settings;
      Simulation variant(device(), setup, Output::none);
      state_.restore(variant.world());
      variant.stepTo(11);
      reference::State first = downloadFields(variant);
      variant.stepTo(20);
      return {std::move(first), downloadFields(variant)};
    }

    explosion::Setup setup_{
        .grid = {26, 24, 21},
        .scene = setupsOf(loadScenario("article", theExplosion)).front().setup.scene};
    gpu::Arena arena_{device()};
    Snapshot state_{arena_, setup_};
  };

  // Each pass and the solve meet the bounds of `verify`, which rest on the formats alone. A whole
  // step can be held as tightly only in FP32, and where the filter's weights are exact.
  static void expectToFollowTheReference(const explosion::Setup& setup, const Tunings& tunings,
                                         uint64_t seed) {
    if (!setup.settings.halfFields() && device().info().isSoftware()) {
      EXPECT_LT(referenceError(device(), setup, tunings, seed), 1e-5);
      return;
    }
    Checker checker(device(), [&](Precision, Grid) { return tunings; });
    std::vector<Check> checks = checksOfFrame("", setup);
    checks.push_back(
        {.name = "solve", .measure = [&](Checker& each) { return checkSolve(each, setup); }});
    for (const Check& check : checks) {
      const CheckResult result = checker.run(check);
      EXPECT_TRUE(result.passed())
          << check.name << ": " << result.error.value_or(-1) << result.fault;
    }
  }
};

TEST_F(OnDevice, SplitAndFusedAgree) {
  const MidExplosion start;
  start.expectAgreement({}, {.fusion = Fusion::fused});
  start.expectAgreement({.advection = Advection::semiLagrangian},
                        {.fusion = Fusion::fused, .advection = Advection::semiLagrangian});
}

TEST_F(OnDevice, TextbookAndTunedAgree) {
  const MidExplosion start;
  for (const Solver solver :
       {Solver::vcycle, Solver::jacobi, Solver::rbgs, Solver::sor, Solver::mgpcg}) {
    SCOPED_TRACE(nameOf(solver));
    start.expectAgreement({.solver = solver},
                          {.solver = solver, .solverImpl = SolverImpl::textbook});
  }
}

TEST_F(OnDevice, AFrameIsDataThatCanBeRunAgain) {
  Simulation simulation(
      device(), seededSetup({.solver = Solver::rbgs, .sweeps = 2}, Walls{}, false), Output::none);
  seed(simulation, 1);
  const reference::State start = downloadFields(simulation);
  std::vector<frame::Command> commands;
  const auto keep = [&](const frame::Command& command) {
    commands.push_back(command);
    return false;
  };
  device().stream().watched(keep, [&] { simulation.step(); });
  device().stream().run(commands);
  const reference::State replayed = downloadFields(simulation);

  Simulation other(device(), simulation.world().setup, Output::none);
  seed(other, 1);
  other.step();
  EXPECT_EQ(reference::stateError(replayed, downloadFields(other)), 0);
  EXPECT_GT(reference::stateError(replayed, start), 0.01);
}

// Rows too long for one group, several marches, and tiles one cell wide or several a thread.
TEST_F(OnDevice, AwkwardShapesFollowTheReference) {
  const auto expectRight = [](Grid grid, const Settings& settings, bool obstacles,
                              const Tunings& tunings) {
    SCOPED_TRACE(gridName(grid));
    explosion::Setup setup = seededSetup(settings, Walls{}, obstacles);
    setup.grid = grid;
    // Among this many cells, rounding would tip MacCormack's limiter in some.
    setup.settings.advection = Advection::semiLagrangian;
    std::map<std::string, shader::Constants> used;
    const auto note = [&](const frame::Command& command) {
      if (const auto* each = std::get_if<frame::Dispatch>(&command.operation))
        used[each->name] = each->constants;
      return true;
    };
    device().stream().watched(note, [&] { expectToFollowTheReference(setup, tunings, 1); });
    for (const auto& [kernel, tuning] : tunings) {
      const auto at = [&, &name = kernel](uint32_t id) {
        return static_cast<int>(used[name].find(id).value_or(0));
      };
      EXPECT_TRUE((Tuning{{at(0), at(1), at(2)}, {at(3), at(4), at(5)}, at(CONSTANT_PATH)}) ==
                  tuning)
          << kernel;
    }
  };
  const auto withSweeps = [](int rows, int path, Tunings others) {
    for (const char* sweep : {"sweep", "sweep_restrict", "prolong_sweep"})
      others[sweep] = {{32, 4, 1}, {1, rows, 12}, path};
    return others;
  };
  const Tunings split{{"curl", {{128, 1, 1}, {1, 1, 1}, 1}},
                      {"confine", {{8, 4, 4}, {2, 2, 2}, 1}},
                      {"divergence", {{8, 4, 4}, {2, 1, 2}, 0}}};
  const Tunings fused{{"confine_diverge", {{16, 16, 1}, {1, 1, 16}, 1}}};
  expectRight({272, 20, 14}, {}, false, withSweeps(1, 1, split));
  expectRight({301, 9, 13}, {}, false, withSweeps(2, 0, split));
  expectRight({264, 14, 18}, {.fusion = Fusion::fused}, false, withSweeps(2, 1, fused));
  expectRight({37, 35, 27}, {.solver = Solver::mgpcg}, true,
              {{"prolong_sweep_solids", {{32, 4, 1}, {1, 2, 12}}}});
}

// Else the tuner would time the default under its candidates' names.
TEST_F(OnDevice, AHalvedDefaultGroupCanBeTunedFurther) {
  const Kernel kernel{
      .name = "wide", .fp32 = {{4096, 1, 1}}, .space = {{{4096, 1, 1}}, {{1, 1, 1}, {1, 1, 2}}}};
  const auto launched = [&](const Tuning& tuning) {
    return Launcher(device(), {}, false, {{"wide", tuning}}).tuningOf(kernel);
  };
  const Tuning halved = kernel.defaultTuning(false, device().info().limits);
  const Tuning candidate{halved.group, {1, 1, 2}};
  EXPECT_TRUE(launched(candidate) == candidate);
  EXPECT_TRUE(launched({{4096, 1, 1}, {1, 1, 2}}) == halved);
  EXPECT_TRUE(launched({{3, 1, 1}, {1, 1, 2}}) == halved);
}

// The fused kernel looks for solids only in the groups near an obstacle.
TEST_F(OnDevice, FusedGroupsSeeAFastObstacle) {
  const auto velocity = [](Fusion fusion) {
    explosion::Setup setup = seededSetup({.fusion = fusion}, Walls{}, false);
    setup.grid = {60, 34, 40};
    setup.scene.obstacles = {{.center = {1.2, 1.5, 2.4}, .radius = 0.4, .velocity = {20, 0, 4}}};
    Simulation simulation(device(), setup, Output::none);
    simulation.stepTo(1);
    return samplesOf(downloadFields(simulation).velocity);
  };
  EXPECT_LT(reference::worstError(velocity(Fusion::fused), velocity(Fusion::split)), 1e-4);
}

TEST_F(OnDevice, AnyGridWallsAndSettingsFollowTheReference) {
  for (uint64_t trial = 0; trial < static_cast<uint64_t>(drawsOf(24)); ++trial) {
    const Settings settings{.precision = static_cast<Precision>(upTo(2)),
                            .fusion = static_cast<Fusion>(upTo(1)),
                            .advection = static_cast<Advection>(upTo(1)),
                            .solver = static_cast<Solver>(upTo(4)),
                            .solverImpl = static_cast<SolverImpl>(upTo(1)),
                            .sweeps = 1 + upTo(5),
                            .cycles = 1 + upTo(1),
                            .preSmooth = upTo(3),
                            .postSmooth = upTo(3),
                            .warmStart = upTo(1) == 0};
    explosion::Setup setup = seededSetup(settings, anyWalls(), upTo(2) == 0);
    setup.grid = anyGrid(34);
    SCOPED_TRACE(gridName(setup.grid) + oneLine(settingsCodec().write(settings)) +
                 oneLine(wallsCodec().write(setup.scene.walls)));
    expectToFollowTheReference(setup, {}, trial);
  }
}

TEST_F(OnDevice, NoRightCaseFailsItsCheck) {
  CaseBuilder builder(device(), {});
  CaseChecker checker(builder);
  for (int trial = 0; trial < drawsOf(12); ++trial) {
    CaseSetup subject{{}, {.grid = Grid(upTo(1) == 0 ? 24 : 25), .scene = {.walls = anyWalls()}}};
    subject.setup.settings = {.precision = static_cast<Precision>(upTo(2)),
                              .rounding = static_cast<Rounding>(upTo(1)),
                              .fusion = static_cast<Fusion>(upTo(1)),
                              .solver = static_cast<Solver>(upTo(4)),
                              .sweeps = 1 + upTo(40),
                              .omega = random.between(0.1, 1.99),
                              .cycles = 1 + upTo(4),
                              .preSmooth = upTo(3),
                              .postSmooth = upTo(3),
                              .smootherOmega = random.between(0.5, 1.9),
                              .warmStart = upTo(1) == 0};
    if (upTo(2) == 0) subject.setup.scene.obstacles = {{.radius = 1}};
    Capture capture;
    checker.check(subject, capture);
    EXPECT_EQ(capture.checkFault, "") << oneLine(settingsCodec().write(subject.setup.settings))
                                      << subject.setup.scene.walls.faces;
  }
}

TEST_F(OnDevice, ACheckThatRunsNoKernelFails) {
  Checker checker(device(), [](Precision, Grid) { return Tunings(); });
  const CheckResult result = checker.run({.measure = [](Checker&) { return Measurement{0, 1}; }});
  EXPECT_FALSE(result.passed());
  EXPECT_EQ(result.fault, "it ran no kernel");
}

TEST_F(OnDevice, AVCycleGainsAFactorOfEightOnCubesAndFourOnAnyShape) {
  EXPECT_LT(gainPerCycle(Grid(64), Walls::floor()), 0.12);
  for (const Grid grid : {Grid(33), Grid(37, 41, 43), Grid(65, 67, 4), Grid(5, 61, 47)}) {
    for (const Walls walls : {Walls::none(), Walls::all(), anyWalls()}) {
      EXPECT_LT(gainPerCycle(grid, walls), 0.25) << gridName(grid) << " walls " << walls.faces;
    }
  }
}

TEST_F(OnDevice, AToleranceEndsAsConvergedStalledOrCapped) {
  const Problem problem{noisyBlob(Grid(16))};
  const auto stop = [&](const Settings& settings) {
    return solveProblem(device(), problem, settings, 0).result.stop;
  };
  for (const Solver solver :
       {Solver::vcycle, Solver::jacobi, Solver::rbgs, Solver::sor, Solver::mgpcg}) {
    SCOPED_TRACE(nameOf(solver));
    EXPECT_EQ(stop({.solver = solver, .tolerance = 1e-3}), Stop::converged);
    EXPECT_EQ(stop({.solver = solver, .tolerance = 1e-5, .maxIterations = 2}), Stop::capped);
    EXPECT_EQ(stop({.precision = Precision::fp16, .solver = solver, .tolerance = 1e-6}),
              Stop::stalled);
    EXPECT_EQ(stop({.solver = solver, .tolerance = 1e-12, .maxIterations = 20'000}), Stop::stalled);
  }
}

TEST_F(OnDevice, SealedRegionsMatchAFloodFill) {
  for (int trial = 0; trial < 50; ++trial) {
    const Grid grid(4 + upTo(70), 4 + upTo(35), 4 + upTo(5));
    const double solidShare = random.between(0, 0.8);
    const Mask solid = Mask::from(grid, [&](Cell) { return random.between(0, 1) < solidShare; });
    const Walls walls = anyWalls();
    Scalar byRuns = noisyBlob(grid);
    Scalar byFlooding = byRuns;
    gpu::Arena arena(device());
    Domain domain(arena, grid, walls, SolidsPlan::of(solid), Solver::rbgs);
    domain.setSolids({device(), {}, true}, SolidBits(solid));
    domain.regions().removeMeans(device().stream(), byRuns);
    reference::removeSealedMeans(byFlooding, solid, walls);
    EXPECT_THAT(byRuns.values, testing::Pointwise(testing::DoubleNear(1e-12), byFlooding.values));
  }
}

TEST_F(OnDevice, ConjugateGradientsStayAtTheFloorInSealedRegions) {
  for (int trial = 0; trial < 8; ++trial) {
    const Grid grid = trial == 0 ? Grid(12) : anyGrid(14) + 4;
    Problem problem{
        Scalar::from(grid, [&](Cell) { return random.between(-1, 1); }), {}, Walls::all()};
    if (trial % 2 == 1) {
      // A closed room under a lid, and open air above it.
      problem.walls.faces ^= 1U << 3U;
      problem.solid = Mask::from(grid, [&](Cell cell) { return cell.y == grid.y - 3; });
    }
    const bool half = trial >= 6;
    const Settings settings{.precision = half ? Precision::fp16 : Precision::fp32,
                            .solver = Solver::mgpcg,
                            .cycles = 40};
    EXPECT_LT(solveProblem(device(), problem, settings, 0).residual, half ? 5e-3 : 1e-5)
        << gridName(grid);
  }
}

TEST_F(OnDevice, ThePreconditionerIsSymmetric) {
  const Grid grid(13, 10, 7);
  const Mask solid = Mask::from(grid, [](Cell cell) { return cell.x == 5 && cell.y < 7; });
  const reference::Poisson equation(solid, Walls::floor(), true);
  const auto precondition = [&](const Scalar& residual) {
    Scalar result(grid);
    equation.vCycle(result, residual, {.solver = Solver::mgpcg});
    return result;
  };
  const auto inFluid = [&](Cell cell) { return solid[cell] ? 0 : random.between(-1, 1); };
  const Scalar a = Scalar::from(grid, inFluid);
  const Scalar b = Scalar::from(grid, inFluid);
  EXPECT_NEAR(reference::dot(a, precondition(b)), reference::dot(b, precondition(a)), 1e-10);
}

}  // namespace
}  // namespace pyro::explosion
