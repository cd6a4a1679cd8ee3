// The passes, the solver and the tools of an adaptive velocity.

#include <fmt/core.h>

#include <numeric>

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/reference/levels.hpp"
#include "explosion/sim/meter.hpp"
#include "explosion/sim/soot_ledger.hpp"

namespace pyro::explosion {
namespace {

using reference::Samples;
using reference::samplesOf;
using reference::State;

// An error is a count of blocks.
Measurement checkLevelChoice(Checker& checker, const Setup& faint, Shapes shapes) {
  Setup setup = faint;
  // As for the blocks of the scalars, this is far above FP16's rounding of the air's oxygen.
  setup.settings.sparseThreshold = 0x1p-7;
  const auto simulation = simulationFor(checker, setup, shapes);
  State expected = seed(*simulation, 1);
  expected.step = ++simulation->world().step;
  checker.forgetKernels();
  simulation->record(basicPass("choose_levels"));
  State actual = expected;
  download(*simulation, "velocity", actual);
  applyOnCpu(expected, "choose_levels");
  int wrong = 0;
  forEachCell(expected.levelBlocks.grid, [&](Cell block) {
    wrong += actual.levelBlocks[block] != expected.levelBlocks[block];
  });
  return {static_cast<double>(wrong), 0};
}

Measurement checkPads(Checker& checker, const Setup& setup, Shapes shapes) {
  const auto simulation = simulationFor(checker, setup, shapes);
  const State state = seed(*simulation, 1);
  const World& world = simulation->world();
  checker.forgetKernels();
  world.pad("velocity");
  const frame::Image& image = world.image("velocity");
  const auto atlas =
      reference::texelsOf(gpu::downloadFloats(simulation->stream(), image), image.size);
  const auto slots = world.levels->pool().slotsIn(simulation->stream(), world.tableOf("velocity"));
  Samples actual;
  Samples expected;
  for (int level = 0; level < state.levelShape.count(); ++level) {
    const auto velocity = reference::velocityOn(state, level);
    forEachCell(state.levelShape.blocksOf(level), [&](Cell block) {
      const Cell first = block * FLOW_CELLS;
      if (!velocity.holds(first)) return;
      const Cell corner = FLOW_TEXELS * placeOfSlot(slots[state.levelShape.inTable(level, block)]);
      forEachCell(glm::min(velocity.grid - first, FLOW_CELLS + 1), [&](Cell within) {
        for (int axis = 0; axis < 3; ++axis) {
          actual.push_back(atlas[corner + within][axis]);
          expected.push_back(velocity[first + within][axis]);
        }
      });
    });
  }
  return {reference::worstError(actual, expected), roundingError(setup.settings.halfFields())};
}

// What leaves one level enters the next, so in a closed box the divergence adds up to nothing. Only
// then does its equation have a solution, which the cycles must reach.
Measurement checkConservation(Checker& checker, Setup setup) {
  setup.scene.walls = Walls::all();
  setup.settings.cycles = 8;
  const auto simulation = simulationFor(checker, setup);
  State state = seed(*simulation, 3);
  state.keptPressure = reference::Scalar(state.pressure.grid);
  upload(*simulation, "kept_pressure", state);
  for (const char* pass : {"divergence", "join_levels", "solve"})
    simulation->record(basicPass(pass, setup.settings));
  const World& world = simulation->world();
  double sum = 0;
  double sizes = 0;
  for (const float value : world.readFlat(fieldNamed("rhs"))) {
    sum += value;
    sizes += std::abs(value);
  }
  return {std::max(std::abs(sum) / sizes, world.solver.norms(world.launch).relativeResidual()),
          4 * roundingError(false)};
}

// From a dense state, as a case starts from its common state, and then from a copy in levels.
Measurement checkRestoringLevels(Checker& checker, const Setup& setup) {
  const auto target = simulationFor(checker, setup);
  const State fine = restoreFromDense(checker, setup, *target);
  gpu::Arena arena(checker.device());
  Snapshot ofLevels(arena, setup);
  ofLevels.save(target->world());
  seed(*target, 6);
  ofLevels.restore(target->world());

  const int ratio = setup.settings.gridRatio();
  State expected(setup);
  expected.scalars = fine.scalars;
  applyOnCpu(expected, "choose_levels");
  const auto meansOf = [&]<class T>(const Volume<T>& field, double scale) {
    return reference::levels::stackOf<T>(expected, [&](int level) {
      const int side = ratio << level;
      const int window = std::min(side, FILL_WINDOW);
      return Volume<T>::from(expected.levelShape.sizeOf(level), [&](Cell cell) {
        T sum(0);
        forEachCell(Grid(window),
                    [&](Cell part) { sum += field[cell * side + (side - window) / 2 + part]; });
        return sum * scale / std::pow(window, 3);
      });
    });
  };
  expected.velocity = meansOf(fine.velocity, 1);
  expected.keptPressure = meansOf(fine.pressure, 1.0 / ratio);
  applyOnCpu(expected, "coarsen_levels");
  State actual = downloadFields(*target);
  download(*target, "kept_pressure", actual);
  return {std::max(reference::worstError(samplesOf(actual.velocity), samplesOf(expected.velocity)),
                   reference::worstError(actual.keptPressure.values, expected.keptPressure.values)),
          roundingError(setup.settings.halfFields()) + error_of::meansOfMeans(setup, 0)};
}

Mask allBlocksOf(State state) {
  forEachCell(state.levelShape.blocksOf(0), [&](Cell block) { state.levelBlocks[block] = 1; });
  reference::levels::nest(state);
  return state.levelBlocks;
}

Volume<Vec3> flatVelocityOf(const State& state) {
  const auto velocity = reference::velocityOn(state, 0);
  return Volume<Vec3>::from(velocity.grid, [&](Cell cell) { return velocity[cell]; });
}

// It falls to 0 at an open face, from the last centre of the level that holds the cell.
Samples flatPressureOf(const State& state) {
  const reference::Layer<double> kept(state, state.keptPressure, state.velocityBlocks, 0);
  return reference::Scalar::from(
             kept.grid,
             [&](Cell cell) {
               int level = 0;
               while (!state.levelShape.holds(kept.blocks, level, cell >> level)) ++level;
               double pressure = kept[cell];
               for (int face = 0; face < faceCount; ++face) {
                 const double toFace =
                     std::abs(cell[face / 2] + 0.5 - face % 2 * kept.grid[face / 2]);
                 if (!state.setup.scene.walls.has(face))
                   pressure *= std::min(toFace / ((1 << level) / 2.0), 1.0);
               }
               return pressure;
             })
      .values;
}

double worstTileOf(const Volume<Vec3>& first, const Volume<Vec3>& second) {
  reference::Scalar means(first.grid / TILE_SIDE);
  forEachCell(first.grid, [&](Cell cell) {
    means[cell / TILE_SIDE] += std::abs(first[cell].x - second[cell].x) / std::pow(TILE_SIDE, 3);
  });
  return reference::largestOf(means);
}

// The exported velocity and pressure, the totals, and the error against a copy in other blocks.
Measurement checkMeasuringLevels(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  const World& world = simulation->world();
  gpu::Arena arena(checker.device());
  const Meter meter(arena, setup.grid);
  const State before = seed(*simulation, 6);
  Snapshot other(arena, setup);
  other.save(world);
  // The pool grows, and the copy's atlas does not.
  simulation->world().placeLevels(allBlocksOf(before));
  State state = seed(*simulation, 7);
  state.scalars = before.scalars;
  upload(*simulation, state);
  checker.forgetKernels();

  const Samples velocity = samplesOf(flatVelocityOf(state));
  const Grid grid = state.flow.grid;
  const std::vector<float> pressure = world.readFlat(fieldNamed("pressure"));
  const auto exported = reference::texelsOf(world.readFlat(fieldNamed("velocity")), grid);
  const double energy =
      std::inner_product(velocity.begin(), velocity.end(), velocity.begin(), 0.0) / 2 *
      std::pow(state.flow.scene.cellSize(grid), 3);
  const Samples ratios{meter.totals(world).kineticEnergy / energy,
                       meter.worstTile(world, other, "velocity").x /
                           worstTileOf(flatVelocityOf(state), flatVelocityOf(before)),
                       meter.fieldError(world, other) /
                           reference::relativeError(velocity, samplesOf(flatVelocityOf(before)))};
  return {
      std::max({reference::worstError(ratios, {1, 1, 1}),
                reference::worstError(samplesOf(exported, 0, 3), velocity),
                reference::worstError({pressure.begin(), pressure.end()}, flatPressureOf(state))}),
      error_of::filtering(setup, checker.filterError())};
}

// In smoky air every block is active, and the levels must then change nothing.
Measurement checkLevelsWithoutBorders(Checker& checker) {
  Setup setup = seededSetup({.advection = Advection::semiLagrangian}, tellingWalls[0], false);
  setup.grid = {68, 36, 8};
  setup.scene.width = 13.6;
  setup.settings.storage = Sparsity::sparse;
  const auto flowOf = [&](VelocityStorage storage) {
    setup.settings.velocityStorage = storage;
    const auto simulation = simulationFor(checker, setup);
    simulation->stepTo(3);
    const World& world = simulation->world();
    return samplesOf(reference::texelsOf(world.readFlat(fieldNamed("velocity")), setup.grid), 0, 3);
  };
  const reference::Samples dense = flowOf(VelocityStorage::dense);
  return {reference::relativeError(flowOf(VelocityStorage::adaptive), dense),
          checker.filterError() / 10};
}

// Those of the right-hand side are the norms of the dense grid that it stands for.
Measurement checkLevelNorms(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  State state = seed(*simulation, 2);
  applyOnCpu(state, "divergence");
  upload(*simulation, "rhs", state);
  checker.forgetKernels();
  const World& world = simulation->world();
  double squares = 0;
  for (const double value : world.readFlat(fieldNamed("rhs"))) squares += value * value;
  return {std::abs(world.solver.norms(world.launch).rhs / std::sqrt(squares) - 1),
          roundingError(false)};
}

// The ledger of a step through the open faces, against that of the same flow on a dense grid.
Measurement checkOutflowInLevels(Checker& checker, const Setup& setup) {
  Setup dense = setup;
  dense.settings.velocityStorage = VelocityStorage::dense;
  const auto adaptive = simulationFor(checker, setup);
  const auto flat = simulationFor(checker, dense);
  const State state = seed(*adaptive, 1);
  State same(dense);
  same.scalars = state.scalars;
  same.velocity = flatVelocityOf(state);
  upload(*flat, same);
  const auto driftOf = [&](Simulation& simulation) {
    gpu::Arena arena(checker.device());
    SootLedger ledger(arena, simulation);
    ledger.step();
    return ledger.drift(Meter(arena, setup.grid).totals(simulation.world()).soot).value_or(1);
  };
  return {std::abs(driftOf(*adaptive) - driftOf(*flat)), checker.filterError() / 100};
}

struct LevelSample {
  Settings settings;
  Grid grid;
  Walls walls;
  bool obstacles = false;
  Shapes shapes = Shapes::tuned;
};

// Between them they run every compiled form of these kernels, and have borders on every face of a
// block, on two levels.
std::vector<LevelSample> levelSamples() {
  using enum Precision;
  using enum Fusion;
  const auto adaptive = [](Settings settings) {
    settings.storage = Sparsity::sparse;
    settings.sparseThreshold = faintThreshold;
    settings.velocityStorage = VelocityStorage::adaptive;
    return settings;
  };
  return {{adaptive({.precision = fp32, .fusion = split}), {208, 36, 8}, tellingWalls[0]},
          {adaptive({.precision = fp32, .fusion = fused}),
           {12, 132, 36},
           Walls::all(),
           true,
           Shapes::other},
          {adaptive({.precision = fp16, .fusion = fused, .coarseSolver = CoarseSolver::direct}),
           {40, 8, 136},
           tellingWalls[1]},
          {adaptive({.precision = fp16, .fusion = split, .velocityGrid = VelocityGrid::half}),
           {140, 20, 12},
           Walls::all(),
           true,
           Shapes::other},
          {adaptive({.precision = hybrid,
                     .fusion = fused,
                     .advection = Advection::semiLagrangian,
                     .velocityGrid = VelocityGrid::quarter}),
           {152, 24, 16},
           tellingWalls[2]}};
}

// The picture and the reaction have the kernels of any other sparse frame.
bool concernsLevels(const Check& check) {
  for (const char* other : {"extend_scalars", "move_obstacles", "react_scalars", "soot", "blur",
                            "shadow", "choose_shadow", "raymarch", "pixels", "contents"}) {
    if (check.name.starts_with(other)) return false;
  }
  return true;
}

}  // namespace

std::vector<Check> checksOfLevels(const std::string& group, const Setup& setup, Shapes shapes) {
  std::vector<Check> checks;
  for (const auto& [name, measure] :
       {std::make_pair("choose_levels", checkLevelChoice), {"pads", checkPads}}) {
    checks.push_back(
        {group, name, setup.settings.precision,
         [=, measure = measure](Checker& checker) { return measure(checker, setup, shapes); }});
  }
  return checks;
}

std::vector<Check> levelChecks() {
  std::vector<Check> checks;
  std::vector<Setup> setups;
  for (const LevelSample& sample : levelSamples()) {
    const Settings& settings = sample.settings;
    const Setup& setup = setups.emplace_back(
        withLevelsOf(seededSetup(settings, sample.walls, sample.obstacles), sample.grid));
    const std::string group = fmt::format(
        "passes/{}/{}-adaptive-{}_velocity{}", nameOf(settings.precision), nameOf(settings.fusion),
        nameOf(settings.velocityGrid), sample.obstacles ? "-obstacles" : "");
    std::ranges::copy_if(checksOfFrame(group, setup, sample.shapes), std::back_inserter(checks),
                         concernsLevels);
    checks.push_back({group, "solve", settings.precision,
                      [=](Checker& checker) { return checkSolve(checker, setup, sample.shapes); }});
  }
  checks.push_back(checkOf("tools/fp32", "flux-between-levels", setups[0], checkConservation));
  checks.push_back(checkOf("tools/fp32", "measuring-levels", setups[0], checkMeasuringLevels));
  checks.push_back(checkOf("tools/fp32", "restoring-levels", setups[0], checkRestoringLevels));
  checks.push_back(checkOf("tools/fp16", "restoring-levels", setups[3], checkRestoringLevels));
  checks.push_back(checkOf("tools/fp32", "norms-of-levels", setups[0], checkLevelNorms));
  checks.push_back(checkOf("tools/fp16", "norms-of-levels", setups[2], checkLevelNorms));
  checks.push_back(checkOf("tools/fp32", "dropped-beside-levels", setups[0], checkDropped));
  // Only a grid with two blocks along every axis has pads at the corners.
  checks.push_back(checkOf("tools/fp32", "corners-of-levels",
                           withLevelsOf(setups[0], {100, 36, 36}),
                           [](Checker& checker, const Setup& setup) {
                             return checkPads(checker, setup, Shapes::tuned);
                           }));
  checks.push_back(checkOf("tools/fp32", "adaptive-outflow", setups[0], checkOutflowInLevels));
  checks.push_back(
      {"known/adaptive", "dense-in-smoky-air", Precision::fp32, checkLevelsWithoutBorders, true});
  return checks;
}

}  // namespace pyro::explosion
