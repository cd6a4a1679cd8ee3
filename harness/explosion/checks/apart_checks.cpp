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

// The passes that dense storage with a full velocity has too, and checks in the same form.
bool isCheckedElsewhere(const Check& check, const Setup& setup) {
  const std::set<std::string> projection{"move_obstacles", "remove_mean",     "curl",    "confine",
                                         "divergence",     "confine_diverge", "gradient"};
  const std::set<std::string> picture{"shadow_march", "shadow_sweep", "blur_x", "blur_y",
                                      "blur_z",       "raymarch",     "pixels"};
  return (projection.contains(check.name) && setup.scene.obstacles.empty()) ||
         (picture.contains(check.name) && !setup.settings.isSparse());
}

// From a dense state with a full velocity, as a case starts from its common state.
Measurement checkRestoring(Checker& checker, const Setup& setup) {
  Setup dense = setup;
  dense.settings.useLayoutOf({});
  const auto source = simulationFor(checker, dense);
  const auto target = simulationFor(checker, setup);
  State fine = seed(*source, 4);
  fine.scalars = seed(*target, 5).scalars;
  upload(*source, fine);
  gpu::Arena arena(checker.device());
  Snapshot snapshot(arena, dense);
  snapshot.save(source->world());
  seed(*target, 6);
  checker.forgetKernels();
  snapshot.restore(target->world());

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

// Under a threshold so high that the edge of the puff is lost.
Measurement checkDropped(Checker& checker, Setup setup) {
  setup.settings.sparseThreshold = 0.3;
  setup.scene.emitters.clear();
  const auto simulation = simulationFor(checker, setup);
  World& world = simulation->world();
  State state = seed(*simulation, 1, 3);
  state.step = ++world.step;
  simulation->record(basicPass("choose_blocks"));
  gpu::Arena arena(checker.device());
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

// Over a thousand blocks, so that they are counted in several chunks, with puffs that a gale takes
// across up to three blocks in one step.
Measurement checkManyBlocks(Checker& checker, Setup setup) {
  setup.grid = {1020, 250, 4};
  setup.scene.width = 204;
  setup.scene.initial.velocity = {170, -90, 0};
  const auto simulation = simulationFor(checker, setup);
  State state(setup);
  for (int i = 0; i < 40; ++i)
    state.scalars[{i * 211 % 1020, i * 97 % 250, i % 4}][reference::density] = 1;
  upload(*simulation, state);
  state.step = ++simulation->world().step;
  checker.forgetKernels();
  simulation->record(basicPass("choose_blocks"));
  return {misplacedBlocks(simulation->world(), "scalars", reference::blocksOfScalars(state)), 0};
}

}  // namespace

std::vector<Check> apartChecks() {
  std::vector<Check> checks;
  const auto add = [&](const std::string& name, Settings settings, Walls walls, bool obstacles,
                       Shapes shapes) {
    settings.solver = Solver::rbgs;
    settings.sweeps = 2;
    settings.sparseThreshold = faintThreshold;
    const Setup setup = seededSetup(settings, walls, obstacles);
    for (Check& check : checksOfFrame(fmt::format("passes/{}/{}", nameOf(settings.precision), name),
                                      setup, shapes)) {
      if (!isCheckedElsewhere(check, setup)) checks.push_back(std::move(check));
    }
    return setup;
  };
  using enum Precision;
  const auto& [someWalls, otherWalls, thirdWalls] = tellingWalls;
  const Setup sparse = add("split-sparse-half_velocity",
                           {.velocityGrid = VelocityGrid::half, .storage = Sparsity::sparse},
                           someWalls, false, Shapes::tuned);
  add("fused-sparse-semi_lagrangian-sweep",
      {.precision = fp16,
       .fusion = Fusion::fused,
       .advection = Advection::semiLagrangian,
       .storage = Sparsity::sparse,
       .shadowMethod = ShadowMethod::sweep},
      thirdWalls, false, Shapes::other);
  const Setup crowded = add("fused-sparse-quarter_velocity-obstacles",
                            {.precision = fp16,
                             .shadow = Shadow::half,
                             .fusion = Fusion::fused,
                             .velocityGrid = VelocityGrid::quarter,
                             .storage = Sparsity::sparse},
                            otherWalls, true, Shapes::tuned);
  add("split-half_velocity-semi_lagrangian-obstacles",
      {.precision = hybrid,
       .shadow = Shadow::quarter,
       .advection = Advection::semiLagrangian,
       .velocityGrid = VelocityGrid::half},
      thirdWalls, true, Shapes::other);

  const auto addTool = [&](const char* name, const Setup& setup, const auto& measure) {
    checks.push_back({"tools/" + nameOf(setup.settings.precision), name, setup.settings.precision,
                      [=](Checker& checker) { return measure(checker, setup); }});
  };
  addTool("restoring-into-blocks", crowded, checkRestoring);
  addTool("measuring-blocks", sparse, checkMeasuring);
  addTool("dropped", sparse, checkDropped);
  addTool("many-blocks", sparse, checkManyBlocks);
  return checks;
}

}  // namespace pyro::explosion
