// The passes and the tools of a coarse velocity and of sparse storage.

#include <fmt/core.h>
#include <set>

#include "explosion/checks/checks.hpp"
#include "explosion/checks/seeded.hpp"
#include "explosion/reference/blocks.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/sim/meter.hpp"

namespace pyro::explosion {
namespace {

using reference::State;

Measurement checkRestoring(Checker& checker, const Setup& setup) {
  const auto target = simulationFor(checker, setup);
  const State fine = restoreFromDense(checker, setup, *target);

  const int ratio = setup.settings.gridRatio();
  const auto coarsened = [&]<class T>(const Volume<T>& field) {
    return Volume<T>::from(setup.velocityGrid(), [&](Cell cell) {
      T sum(0);
      forEachCell(Grid(ratio),
                  [&](Cell part) { sum += reference::clamped(field, cell * ratio + part); });
      return sum / std::pow(ratio, 3);
    });
  };
  State expected(setup);
  expected.scalars = fine.scalars;
  expected.velocity = coarsened(fine.velocity);
  expected.pressure = coarsened(fine.pressure);
  forEachCell(expected.pressure.grid, [&](Cell cell) {
    expected.pressure[cell] *= expected.solid[cell] ? 0 : 1.0 / ratio;
  });
  State actual = downloadFields(*target);
  download(*target, "pressure", actual);
  return {std::max(reference::stateError(actual, expected),
                   reference::worstError(actual.pressure.values, expected.pressure.values)),
          2 * roundingError(setup.settings.halfFields())};
}

// From a copy that is in blocks itself, into a pool that has held other ones since.
Measurement checkRestoringBlocks(Checker& checker, const Setup& setup) {
  const auto simulation = simulationFor(checker, setup);
  const State saved = seed(*simulation, 4);
  gpu::Arena arena(checker.device());
  Snapshot snapshot(arena, setup);
  snapshot.save(simulation->world());
  const int count = simulation->world().poolOf("scalars")->census(simulation->stream()).count;
  upload(*simulation, State(setup));
  checker.forgetKernels();
  snapshot.restore(simulation->world());
  const int restored = simulation->world().poolOf("scalars")->census(simulation->stream()).count;
  return {reference::stateError(downloadFields(*simulation), saved) + std::abs(restored - count),
          0};
}

// The totals, and the errors against a dense state and against one in blocks.
Measurement checkMeasuring(Checker& checker, const Setup& setup) {
  Setup dense = setup;
  dense.settings.useLayoutOf({});
  const auto simulation = simulationFor(checker, setup);
  const auto other = simulationFor(checker, dense);
  gpu::Arena arena(checker.device());
  const Meter meter(arena, setup.grid);
  Snapshot alike(arena, setup);
  const State before = seed(*simulation, 6);
  alike.save(simulation->world());
  const State state = seed(*simulation, 7);
  State fine = seed(*other, 8);
  Snapshot unlike(arena, dense);
  // Each in turn is all that differs.
  State refined = fine;
  refined.scalars = state.scalars;
  refined.velocity = Volume<Vec3>::from(
      setup.grid, [&](Cell cell) { return reference::sampleCoarse(state.velocity, setup, cell); });
  checker.forgetKernels();
  const World& world = simulation->world();
  reference::Samples ratios{meter.fieldError(world, alike) / reference::stateError(state, before)};
  for (const char* field : {"velocity", "scalars"}) {
    State expected = refined;
    expected.setField(field, fine.field(field));
    upload(*other, expected);
    unlike.save(other->world());
    ratios.push_back(meter.fieldError(world, unlike) / reference::stateError(refined, expected));
  }
  double soot = 0;
  double energy = 0;
  for (const reference::Vec4& gas : state.scalars.values) soot += gas[reference::density];
  for (const Vec3& flow : state.velocity.values) energy += glm::dot(flow, flow) / 2;
  const FieldTotals totals = meter.totals(world);
  ratios.push_back(totals.soot / (soot * std::pow(state.cellSize(), 3)));
  ratios.push_back(totals.kineticEnergy /
                   (energy * std::pow(state.flow.scene.cellSize(state.flow.grid), 3)));
  return {reference::worstError(ratios, reference::Samples(ratios.size(), 1)),
          4 * roundingError(false)};
}

struct Sample {
  Settings settings;
  bool obstacles = false;
  Shapes shapes = Shapes::tuned;
};

// Between them, in either precision, they run every compiled form of these kernels.
std::vector<Sample> samplesIn(Precision precision) {
  using enum VelocityGrid;
  const bool isFp32 = precision == Precision::fp32;
  const auto sample = [&](Fusion fusion, Sparsity storage, VelocityGrid velocityGrid) {
    return Sample{{.precision = precision,
                   .fusion = fusion,
                   .solver = Solver::rbgs,
                   .sweeps = 2,
                   .velocityGrid = velocityGrid,
                   .storage = storage,
                   .sparseThreshold = faintThreshold}};
  };
  std::vector<Sample> samples{sample(Fusion::split, Sparsity::sparse, isFp32 ? half : full),
                              sample(Fusion::fused, Sparsity::sparse, isFp32 ? full : quarter),
                              sample(Fusion::split, Sparsity::dense, isFp32 ? quarter : half),
                              sample(Fusion::fused, Sparsity::dense, half)};
  samples[0].shapes = samples[3].shapes = isFp32 ? Shapes::tuned : Shapes::other;
  samples[1].shapes = isFp32 ? Shapes::other : Shapes::tuned;
  samples[1].obstacles = samples[2].obstacles = true;
  samples[isFp32 ? 1 : 0].settings.shadowMethod = ShadowMethod::sweep;
  samples[1].settings.shadow = isFp32 ? Shadow::full : Shadow::half;
  samples[isFp32 ? 1 : 3].settings.advection = Advection::semiLagrangian;
  return samples;
}

// The projection and the dense picture have the kernels of any other frame. The former is checked
// where the velocity's grid has solids of its own.
bool isCheckedElsewhere(const Check& check, const Setup& setup) {
  if (check.name.ends_with("_scalars") || check.name.ends_with("_velocity")) return false;
  const std::set<std::string> projection{"move_obstacles", "remove_mean",     "curl",    "confine",
                                         "divergence",     "confine_diverge", "gradient"};
  return !setup.settings.isSparse() ||
         (projection.contains(check.name) &&
          (setup.scene.obstacles.empty() || setup.settings.gridRatio() == 1));
}

}  // namespace

State restoreFromDense(Checker& checker, const Setup& setup, Simulation& target) {
  Setup dense = setup;
  dense.settings.useLayoutOf({});
  const auto source = simulationFor(checker, dense);
  State fine = seed(*source, 4);
  fine.scalars = seed(target, 5).scalars;
  upload(*source, fine);
  gpu::Arena arena(checker.device());
  Snapshot snapshot(arena, dense);
  snapshot.save(source->world());
  seed(target, 6);
  checker.forgetKernels();
  snapshot.restore(target.world());
  return fine;
}

// From a state that has all its blocks, under a threshold so high that much of it is lost.
Measurement checkDropped(Checker& checker, Setup setup) {
  setup.scene.emitters.clear();
  const auto source = simulationFor(checker, setup);
  State state = seed(*source, 1);
  // Faint smoke everywhere, and nothing else but near one face. The last blocks are thin, so theirs
  // is thicker.
  forEachCell(setup.grid, [&](Cell cell) {
    if (cell.x >= BLOCK_CELLS / 2) state.scalars[cell] = {0, setup.scene.initial.oxygen, 0, 0};
    state.scalars[cell] += reference::Vec4(0, 0, 64, cell.x < setup.grid.x - 2 ? 0.0625 : 0.75);
  });
  upload(*source, state);

  gpu::Arena arena(checker.device());
  Snapshot snapshot(arena, setup);
  snapshot.save(source->world());
  state.setup.settings.sparseThreshold = 0.9;
  const auto simulation = simulationFor(checker, state.setup);
  World& world = simulation->world();
  snapshot.restore(world);
  state.step = ++world.step;
  simulation->record(basicPass("choose_blocks"));
  checker.forgetKernels();
  const FieldTotals actual = Meter(arena, setup.grid).dropped(world);

  const Mask kept = reference::blocksOfScalars(state);
  reference::predictScalars(state);
  reference::Vec4 lost(0);
  forEachCell(setup.grid, [&](Cell cell) {
    if (!kept[glm::min(cell / BLOCK_CELLS, kept.grid - 1)])
      lost += state.predictedScalars[cell] * std::pow(state.cellSize(), 3);
  });
  return {reference::worstError(
              {actual.soot / lost[reference::density], actual.heat / lost[reference::temperature]},
              {1, 1}),
          checker.filterError()};
}

std::vector<Check> apartChecks() {
  std::vector<Check> checks;
  const auto addTool = [&](const char* name, const Setup& setup, const auto& measure) {
    checks.push_back(checkOf("tools/" + nameOf(setup.settings.precision), name, setup, measure));
  };
  size_t count = 0;
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    std::vector<Setup> setups;
    for (const auto& [settings, obstacles, shapes] : samplesIn(precision)) {
      const Setup& setup = setups.emplace_back(
          seededSetup(settings, tellingWalls[count++ % tellingWalls.size()], obstacles));
      const std::string group = fmt::format(
          "passes/{}/{}-{}-{}_velocity{}", nameOf(precision), nameOf(settings.fusion),
          nameOf(settings.storage), nameOf(settings.velocityGrid), obstacles ? "-obstacles" : "");
      for (Check& check : checksOfFrame(group, setup, shapes)) {
        if (!isCheckedElsewhere(check, setup)) checks.push_back(std::move(check));
      }
    }
    addTool("restoring-into-blocks", setups[precision == Precision::fp32 ? 0 : 1], checkRestoring);
    if (precision != Precision::fp32) continue;
    addTool("measuring-blocks", setups[0], checkMeasuring);
    addTool("restoring-from-blocks", setups[0], checkRestoringBlocks);
    addTool("dropped", setups[0], checkDropped);
    std::ranges::move(checksOfBlockCounts(setups[0]), std::back_inserter(checks));
  }
  return checks;
}

}  // namespace pyro::explosion
