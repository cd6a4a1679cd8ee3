// The staggered velocity, conservative advection, stochastic rounding, and the count of the soot.

#include <fmt/core.h>

#include <set>

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/sim/soot_ledger.hpp"

namespace pyro::explosion {
namespace {

using reference::State;

const Settings bothSchemes{.advection = Advection::conservative,
                           .solver = Solver::rbgs,
                           .sweeps = 2,
                           .velocityLayout = VelocityLayout::staggered};

// Each frame is checked only in the passes that it names, or else in all that are not `elsewhere`.
struct SchemeFrame {
  std::string name;
  Setup setup;
  Shapes shapes = Shapes::tuned;
  std::set<std::string> passes{};
};

bool belongsToTheSchemes(const std::string& pass) {
  return pass.ends_with("_faces") || pass.starts_with("carry_") || pass == "stagger" ||
         pass == "weigh_solids" || pass == "give_back";
}

// Plates a cell thick that slide over each other: two in the grid's last layers, and one beyond it.
Setup withSlidingPlates(Setup setup) {
  const double cell = setup.scene.cellSize(setup.grid);
  for (int layer = -2; layer <= 0; ++layer) {
    setup.scene.obstacles.push_back({.kind = ShapeKind::box,
                                     .center = {(setup.grid.x + layer + 0.5) * cell, 1.63, 1.27},
                                     .size = {cell, 1.5, 1.1},
                                     .velocity = {0.1 * layer, 1 + 2 * layer, -layer}});
  }
  return setup;
}

// A strip of it has more rows than its group has threads, and fills the shared memory.
Setup tallSetup(Settings settings) {
  settings.velocityGrid = VelocityGrid::half;
  Setup setup = seededSetup(settings, tellingWalls[2], false);
  setup.grid = {9, 451, 8};
  return setup;
}

// Between them they run every compiled form of these kernels.
std::vector<SchemeFrame> schemeFrames(Precision precision) {
  const auto& [someWalls, otherWalls, thirdWalls] = tellingWalls;
  std::vector<SchemeFrame> frames;
  for (const Fusion fusion : {Fusion::split, Fusion::fused}) {
    const bool split = fusion == Fusion::split;
    Settings both = bothSchemes;
    both.precision = precision;
    both.fusion = fusion;
    const auto add = [&](const std::string& name, const Setup& setup,
                         std::set<std::string> passes = {}, Shapes shapes = Shapes::tuned) {
      frames.push_back({nameOf(fusion) + "-" + name, setup, shapes, std::move(passes)});
    };
    const std::set<std::string> projection =
        split ? std::set<std::string>{"diverge_faces", "project_faces"}
              : std::set<std::string>{"confine_diverge_faces"};

    Settings textbook = both;
    textbook.solverImpl = SolverImpl::textbook;
    add("staggered-textbook", seededSetup(textbook, Walls::none(), false), projection);
    if (precision == Precision::hybrid) {
      add("staggered", seededSetup(both, otherWalls, false), projection);
      continue;
    }
    add("staggered-conservative", seededSetup(both, split ? someWalls : otherWalls, false));

    Settings sparse = both;
    sparse.advection = Advection::semiLagrangian;
    sparse.storage = Sparsity::sparse;
    sparse.sparseThreshold = faintThreshold;
    sparse.velocityGrid = split ? VelocityGrid::half : VelocityGrid::quarter;
    add("staggered-sparse", seededSetup(sparse, thirdWalls, false),
        {"advect_faces", "force_faces", "advance_faces"});

    if (precision == Precision::fp32)
      add("staggered-conservative-obstacles", crowdedSetup(both, split ? thirdWalls : someWalls),
          {}, Shapes::other);
    if (!split && precision == Precision::fp32)
      add("conservative-tall", tallSetup(both), {"carry_xy"}, Shapes::other);
    if (split && precision == Precision::fp32)
      add("staggered-plates", withSlidingPlates(seededSetup(both, Walls::none(), false)),
          {"force_faces"});
    if (split) {
      Settings centred = both;
      centred.velocityLayout = VelocityLayout::centred;
      if (precision == Precision::fp32) centred.velocityGrid = VelocityGrid::quarter;
      add("conservative-obstacles", seededSetup(centred, otherWalls, true),
          precision == Precision::fp32 ? std::set<std::string>()
                                       : std::set<std::string>{"stagger", "give_back"});
    }
  }
  return frames;
}

// The simulation must hold the state.
double errorOfSweeps(Simulation& simulation, State state) {
  double error = 0;
  for (const char* sweep : {"carry_x", "carry_y", "carry_z"}) {
    State expected = state;
    applyOnCpu(expected, sweep);
    simulation.record(basicPass(sweep));
    for (const char* field : {"scalars", "gas"}) download(simulation, field, state);
    error = std::max({error, reference::stateError(state, expected),
                      reference::worstError(state.gas.values, expected.gas.values)});
  }
  return error;
}

// So fast that cells run empty, and the flows must be cut.
Measurement checkFastSweeps(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  const State state = seed(*simulation, 3, 10);
  checker.forgetKernels();
  // Each of ten cells adds its rounding to a flux.
  return {errorOfSweeps(*simulation, state), 10 * roundingError(false)};
}

// Sweeps skip what a row does not hold. Here each third of the box has only fuel, heat or soot.
Measurement checkLoneChannels(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  State state = seed(*simulation, 1, 0.3);
  forEachCell(setup.grid, [&](Cell cell) {
    const int third = 3 * cell.x / setup.grid.x;
    state.scalars[cell] *= reference::Vec4(third == 0, 1, third == 1, third == 2);
  });
  upload(*simulation, state);
  checker.forgetKernels();
  return {errorOfSweeps(*simulation, state), roundingError(false)};
}

// A wind with ripples so faint that the faces of a texel share one trace.
Measurement checkEvenFlow(Checker& checker, Setup setup) {
  constexpr double ripple = 0.002;
  const double speedOfACell = setup.scene.cellSize(setup.grid) / setup.scene.dt;
  const Vec3 wind = Vec3(0.6, -1.3, 0.4) * speedOfACell;
  setup.scene.walls = Walls::none();
  setup.scene.initial.velocity = wind;
  const auto simulation = simulationFor(checker, setup);
  State state = seed(*simulation, 1, ripple);
  for (reference::Vec4& faces : state.faceVelocity.values) faces += reference::Vec4(wind, 0);
  reference::centreFaces(state);
  upload(*simulation, state);
  checker.forgetKernels();
  for (const char* pass : {"predict_faces", "correct_faces"}) simulation->record(basicPass(pass));
  State actual = state;
  download(*simulation, "face_velocity", actual);

  const double bound = ripple * checker.filterError();
  reference::predictFaces(state);
  const auto errorsIf = [&](const reference::Ties& ties) {
    State expected = state;
    expected.ties = ties;
    reference::correctFaces(expected);
    return reference::scaledErrors(reference::samplesOf(actual.faceVelocity, 0, 3),
                                   reference::samplesOf(expected.faceVelocity, 0, 3));
  };
  reference::Samples errors = errorsIf({});
  std::ranges::transform(errors, errorsIf({bound, {reference::Tie::velocityLimiter}}),
                         errors.begin(), std::ranges::min);
  return {std::ranges::max(errors), bound};
}

// This cooling is exact in FP32, so every cell must round just as the reference does.
Measurement checkRoundingAtRandom(Checker& checker, Setup setup) {
  setup.scene.dt = 1;
  setup.scene.combustion = {.burnRate = 0, .cooling = 3.0 / 4096};
  const auto simulation = simulationFor(checker, setup);
  State expected = seed(*simulation, 1);
  checker.forgetKernels();
  simulation->record(basicPass("react"));
  applyOnCpu(expected, "react");
  forEachCell(setup.grid, [&](Cell cell) {
    expected.scalars[cell] =
        reference::roundedAtRandom(expected.scalars[cell], cell, simulation->world().roundingSeed);
  });
  return {reference::stateError(downloadFields(*simulation), expected), 0};
}

double sootInFluid(const State& state) {
  double soot = 0;
  forEachCell(state.setup.grid, [&](Cell cell) {
    if (!state.solid[cell]) soot += state.scalars[cell][reference::density];
  });
  return soot;
}

// In cells: what enters and what leaves, as all that lies within a step of each open face.
glm::dvec2 sootAcrossOpenFaces(const State& state) {
  const Setup& setup = state.setup;
  glm::dvec2 sums(0);
  forEachCell(setup.grid, [&](Cell cell) {
    for (int face = 0; face < faceCount; ++face) {
      const Cell outwards = neighbourAcross(Cell(0), face);
      if (setup.scene.walls.has(face) || contains(setup.grid, cell + outwards)) continue;
      const double depth =
          glm::dot(state.velocity[cell], Vec3(outwards)) * setup.scene.dt / state.cellSize();
      sums.x += std::max(-depth, 0.0) * setup.scene.initial.density;
      for (int i = 0; i < depth; ++i)
        sums.y += std::min(depth - i, 1.0) * state.scalars[cell - i * outwards][reference::density];
    }
  });
  return sums;
}

// One step, in which the reference's operations tell what each does to the soot.
Measurement checkLedger(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  State state = seed(*simulation, 1);
  // Traces of whole eighths of a cell are filtered exactly.
  const double eighth = state.cellSize() / setup.scene.dt / 8;
  for (Vec3& velocity : state.velocity.values) velocity = glm::round(velocity / eighth) * eighth;
  upload(*simulation, "velocity", state);
  const double cellVolume = std::pow(state.cellSize(), 3);
  gpu::Arena arena(checker.device());
  SootLedger ledger(arena, *simulation);
  ledger.step();

  ++state.step;
  glm::dvec2 crossing = sootAcrossOpenFaces(state);
  double supplied = sootInFluid(state);
  if (setup.settings.conserves()) {
    crossing = glm::dvec2(0);
    for (int axis = 0; axis < 3; ++axis) crossing += reference::carryAlong(state, axis);
  } else {
    for (const char* operation : {"extend_scalars", "advect_scalars"}) applyOnCpu(state, operation);
  }
  supplied += crossing.x - sootInFluid(state);
  applyOnCpu(state, "react_scalars");
  supplied += sootInFluid(state);
  // Twice as much would be off by all that was supplied, and none by what should remain.
  const double remaining = supplied - crossing.y;
  const reference::Samples drifts{ledger.drift((remaining + supplied) * cellVolume).value_or(0),
                                  ledger.drift(0).value_or(0)};

  // In blocks, a trace that ends on a border is moved a little way in.
  return {reference::worstError(drifts, {1, remaining / supplied}),
          setup.settings.isSparse() ? checker.filterError() / 100 : roundingError(false)};
}

}  // namespace

std::vector<Check> schemeChecks() {
  std::vector<Check> checks;
  for (const Precision precision : {Precision::fp32, Precision::fp16, Precision::hybrid}) {
    for (const auto& [name, setup, shapes, passes] : schemeFrames(precision)) {
      for (Check& check :
           checksOfFrame(fmt::format("passes/{}/{}", nameOf(precision), name), setup, shapes)) {
        if (passes.empty() ? belongsToTheSchemes(check.name) : passes.contains(check.name))
          checks.push_back(std::move(check));
      }
    }
  }
  const auto seeded = [](const Settings& settings) {
    return seededSetup(settings, tellingWalls[0], false);
  };
  checks.push_back(checkOf("passes/fp32/conservative", "sweeps-at-cfl-10", seeded(bothSchemes),
                           checkFastSweeps));
  checks.push_back(
      checkOf("passes/fp32/conservative", "lone-channels", seeded(bothSchemes), checkLoneChannels));
  checks.push_back(
      checkOf("passes/fp32/staggered", "even-flow", seeded(bothSchemes), checkEvenFlow));
  checks.push_back(checkOf("passes/fp16/stochastic", "rounding",
                           seeded({.precision = Precision::fp16, .rounding = Rounding::stochastic}),
                           checkRoundingAtRandom));

  Settings traced{.advection = Advection::semiLagrangian, .solver = Solver::rbgs, .sweeps = 2};
  Setup withSolid = seeded(traced);
  withSolid.scene.obstacles = {{.center = {3.1, 1.7, 1.3}, .radius = 0.63}};
  checks.push_back(checkOf("tools/fp32", "ledger-split", withSolid, checkLedger));
  traced.fusion = Fusion::fused;
  checks.push_back(checkOf("tools/fp32", "ledger-fused", seeded(traced), checkLedger));
  traced.storage = Sparsity::sparse;
  traced.sparseThreshold = faintThreshold;
  checks.push_back(checkOf("tools/fp32", "ledger-sparse", seeded(traced), checkLedger));
  Settings carried = bothSchemes;
  checks.push_back(checkOf("tools/fp32", "ledger-conservative", seeded(carried), checkLedger));
  carried.fusion = Fusion::fused;
  checks.push_back(checkOf("tools/fp32", "ledger-conservative-fused",
                           seededSetup(carried, Walls::none(), false), checkLedger));
  return checks;
}

}  // namespace pyro::explosion
