#include "explosion/checks/seeded.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "explosion/passes/own_passes.hpp"
#include "explosion/reference/errors.hpp"
#include "explosion/reference/levels.hpp"

namespace pyro::explosion {
namespace {

using reference::Scalar;
using reference::State;
using reference::Vec4;

// From `low` to `high`: a slanted wave, and noise of a fifth of the range. The bounds on filtering
// rest on how steep the wave is from cell to cell, so it is drawn for the widest cells that hold
// it.
Scalar seededField(Grid grid, Random& random, double low, double high, double widest = 1) {
  const Vec3 waves{random.between(0.2, 0.5), random.between(0.2, 0.5), random.between(0.2, 0.5)};
  const double phase = random.between(0, 6);
  return Scalar::from(grid, [&](Cell cell) {
    const double unit = 0.5 + 0.4 * std::sin(glm::dot(waves, Vec3(cell)) / widest + phase) +
                        random.between(-0.1, 0.1);
    return low + (high - low) * unit;
  });
}

// Fades the scalars to clean air, so that some blocks have nothing and others are about to.
void confineToAPuff(State& state) {
  const Vec4 air(0, state.setup.scene.initial.oxygen, 0, 0);
  forEachCell(state.setup.grid, [&](Cell cell) {
    const double distance = glm::length((Vec3(cell) - Vec3(13, 6, 7)) / Vec3(16.5, 9.5, 12));
    state.scalars[cell] = glm::mix(state.scalars[cell], air, glm::smoothstep(0.4, 1.0, distance));
  });
}

// The blocks that a step has left are not those that the next one needs. The far ones stay empty,
// so that the further levels have borders too.
void stackInOtherBlocks(State& state, const Volume<Vec3>& velocity, const Scalar& pressure,
                        Random& random) {
  state.levelBlocks = Mask(state.levelShape.table());
  forEachCell(glm::min(state.levelShape.blocksOf(0), 3),
              [&](Cell block) { state.levelBlocks[block] = random.between(0, 1) < 0.5; });
  reference::levels::nest(state);
  reference::levels::fill(state, velocity, pressure);
}

std::vector<float> floatsOf(const State& state, const Field& field) {
  std::vector<float> floats;
  for (const Vec4& texel : state.field(field.name).values) {
    for (int i = 0; i < field.channels; ++i) floats.push_back(static_cast<float>(texel[i]));
  }
  return floats;
}

}  // namespace

Setup seededSetup(const Settings& settings, Walls walls, bool obstacles) {
  Setup setup{.grid = {27, 18, 13},
              .settings = settings,
              .frameSize = {40, 30},
              .thickensThinObstacles = false};
  setup.scene = {.width = 5.4,
                 .dt = 0.05,
                 .walls = walls,
                 .initial = {.fuel = 0.1,
                             .oxygen = 0.9,
                             .temperature = 200,
                             .density = 0.3,
                             .velocity = {1, -2, 1.5}},
                 .combustion = {.ignition = 500,
                                .burnRate = 8,
                                .oxygenUse = 3,
                                .heat = 1500,
                                .smoke = 2,
                                .cooling = 3,
                                .expansion = 2},
                 .forces = {.buoyancy = 0.01, .weight = 10, .vorticity = 8},
                 .emitters = {{.shape = {.center = {3.6, 1.5, 1.2}, .radius = 1.3},
                               .fuel = 0.6,
                               .temperature = 1000,
                               .density = 0.7,
                               .velocity = {1, 3, -1},
                               .noise = 0.5,
                               .seed = 7}},
                 .camera = {.position = Vec3(4.5, 3.5, 8)}};
  if (obstacles) {
    setup.scene.obstacles = {
        {.center = {1.2, 2.3, 1.4}, .radius = 0.73, .velocity = {2, 1, 0}},
        {.kind = ShapeKind::box, .center = {5.2, 0.4, 1.1}, .size = {1.5, 1.1, 0.9}},
        {.kind = ShapeKind::capsule,
         .from = {2.6, 3.1, 0.3},
         .to = {4.4, 2.8, 2.2},
         .radius = 0.31},
        // One cell thick, so that it cuts through coarse cells.
        {.kind = ShapeKind::box, .center = {2.5, 1, 1.3}, .size = {0.2, 1.7, 1.9}}};
  }
  setup.render = {.absorption = 0.5, .scattering = 0.7, .shadowSteps = 12, .blur = 0.3};
  if (settings.isSparse()) {
    // The last block of x is one cell wide, and that of y is full.
    setup.grid = {47, 31, 18};
    setup.scene.width = 9.4;
    setup.scene.initial = {.oxygen = 0.9, .velocity = setup.scene.initial.velocity};
  }
  // The direct solver ends a cycle only where the velocity has even sides.
  if (settings.cyclesEndDirectly()) setup.grid -= setup.grid % (2 * settings.gridRatio());
  if (settings.isAdaptive()) {
    const std::array<Grid, 3> grids{{{132, 36, 8}, {140, 20, 12}, {152, 24, 16}}};
    return withLevelsOf(setup, grids[static_cast<size_t>(settings.velocityGrid)]);
  }
  return setup;
}

Setup withLevelsOf(Setup setup, Grid grid) {
  setup.grid = grid;
  setup.scene.width = 0.2 * grid.x;
  // A small emitter makes an island of level 0, beside its third block along the longest side.
  const int longest = grid.x >= std::max(grid.y, grid.z) ? 0 : grid.y >= grid.z ? 1 : 2;
  Vec3 center = 0.2 * Vec3(grid - 2);
  center[longest] = 0.2 * std::min(2.5 * FLOW_CELLS, grid[longest] - 2.0);
  setup.scene.emitters.resize(1);
  setup.scene.emitters.push_back(
      {.shape = {.center = center, .radius = 0.3}, .velocity = {2, -1, 1}});
  return setup;
}

Setup crowdedSetup(const Settings& settings, Walls walls) {
  Setup setup = seededSetup(settings, walls, true);
  // The depth is a whole number of any group's cells, so that no spare thread covers for another.
  setup.grid = {39, 22, 24};
  Scene& scene = setup.scene;
  scene.width = 7.8;
  scene.light = {.direction = {0.5, -0.6, 0.2}, .intensity = 2.5, .ambient = 0.3};
  scene.camera = {.position = Vec3(-1.5, 5.5, 8)};
  // With little glow, the scattered light shows, and the fuel runs out before the oxygen in places.
  setup.render = {.absorption = 0.05,
                  .scattering = 0.5,
                  .exposure = 0.7,
                  .samplesPerCell = 0.7,
                  .shadowSteps = 5,
                  .blur = 0.1};
  scene.combustion.burnRate = 30;
  scene.emitters.push_back({.shape = {.center = {0.4, 3.9, 3.8}, .radius = 0.9},
                            .oxygen = 1.2,
                            .velocity = {2, 0, 0},
                            .noise = 0.3});
  scene.obstacles.push_back({.kind = ShapeKind::box,
                             .center = {6.83, 3.41, 0.47},
                             .size = {4.1, 3.9, 4.3},
                             .velocity = {-3, 2, 5}});
  scene.obstacles.push_back({.kind = ShapeKind::capsule,
                             .from = {6.1, 0.6, 3.3},
                             .to = {3.2, 1.4, 3.6},
                             .radius = 0.52,
                             .velocity = {9, -4, -2}});
  return setup;
}

Setup withRareShapes(Setup setup) {
  Scene& scene = setup.scene;
  const Shape figure{.kind = ShapeKind::mesh,
                     .file = "pyrobench-figure.obj",
                     .scale = 1.3,
                     .rotation = {10, 30, 20},
                     .thicken = 0.12};
  const auto along = [](Shape shape, Vec3 from, Vec3 to) {
    shape.path = {{0.01, from}, {0.06, to}};
    return shape;
  };
  const Shape cone{
      .kind = ShapeKind::cone, .from = {0.4, 0.5, 0.6}, .to = {1.9, 1.3, 1.5}, .radius = 0.7};
  for (const Shape& shape :
       {along(cone, {0.6, 0.4, 0.7}, {1.5, 1.2, 1.4}),
        along(figure, {4.9, 0.3, 1.7}, {4.6, 0.5, 1.5}),
        along({.radius = 0.33}, {0.3, 3.1, 0.4}, {5.1, 2.7, 2.2}),
        Shape{.kind = ShapeKind::box, .center = {2.4, 2.9, 0.6}, .size = {1.3, 0.9, 0.7}}})
    scene.emitters.push_back({.shape = shape,
                              .temperature = 1200,
                              .density = 0.9,
                              .velocity = {-2, 1, 2},
                              .noise = 0.4});
  if (scene.obstacles.empty()) return setup;
  scene.obstacles = {along(figure, {1.7, 0.4, 1.1}, {1.9, 0.3, 1.2}),
                     along(cone, {4.1, 2.3, 1.3}, {3.9, 2.4, 1.4})};
  return setup;
}

Setup withWeather(Setup setup) {
  setup.scene.forces.wind = {3, -1, 2};
  setup.scene.forces.drag = 4;
  setup.scene.combustion.dissipation = 5;
  return setup;
}

Setup seededSetupFor(const Setup& variant) {
  Settings settings = variant.settings;
  const bool obstacles = !variant.scene.obstacles.empty();
  constexpr int mostCycles = 4;
  settings.cycles = settings.iteratesUntilExact(obstacles)
                        ? mostCycles
                        : std::min(settings.cycles.value_or(1), mostCycles);
  settings.tolerance.reset();
  settings.poolShare.reset();
  settings.substeps = 1;
  // What a threshold drops is priced by dropped_share, and is no fault.
  settings.sparseThreshold = faintThreshold;
  settings.sweeps = std::min(settings.sweeps, 32);
  Setup seeded = seededSetup(settings, variant.scene.walls, obstacles);
  if (variant.scene.hasRareShapes()) seeded = withRareShapes(seeded);
  if (variant.scene.hasWeather()) seeded = withWeather(seeded);
  seeded.render.toneMap = variant.render.toneMap;
  seeded.render.dither = variant.render.dither;
  seeded.render.ground = variant.render.ground;
  seeded.passes = variant.passes;
  // A pass that adds to the frame has no reference.
  return withReplacingPassesOnly(seeded);
}

State seed(Simulation& simulation, uint64_t number, double cellsPerStep) {
  State state(simulation.world().setup);
  const Grid grid = state.setup.grid;
  Random random(number);
  state.velocity = Volume<Vec3>(state.flow.grid);
  const double speed = cellsPerStep * state.cellSize() / state.setup.scene.dt;
  const int widest = state.setup.settings.isAdaptive() ? 1 << state.levelShape.last() : 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Scalar component = seededField(state.flow.grid, random, -speed, speed, widest);
    forEachCell(state.flow.grid, [&](Cell cell) { state.velocity[cell][axis] = component[cell]; });
  }
  for (int channel = 0; channel < 4; ++channel) {
    const Scalar values =
        seededField(grid, random, 0, channel == reference::temperature ? 1500 : 1);
    forEachCell(grid, [&](Cell cell) { state.scalars[cell][channel] = values[cell]; });
  }
  if (state.setup.settings.isSparse()) confineToAPuff(state);
  if (simulation.world().has("face_velocity")) {
    // Or gas would flow through the solids that stand still.
    reference::moveWithSolids(state);
    // A centred step finds its faces itself, and must not be handed the answer.
    if (state.setup.settings.isStaggered()) reference::stagger(state);
  }
  state.pressure = seededField(state.flow.grid, random, -speed, speed);
  forEachCell(state.flow.grid, [&](Cell cell) { state.pressure[cell] *= !state.solid[cell]; });
  if (state.setup.settings.isAdaptive())
    stackInOtherBlocks(state, Volume(state.velocity), Scalar(state.pressure), random);

  upload(simulation, state);
  for (const Field& field : allFields()) {
    if (field.isStateWith(state.setup.settings)) download(simulation, field.name, state);
  }
  return state;
}

void upload(Simulation& simulation, std::string_view name, const State& state) {
  simulation.world().write(fieldNamed(name), floatsOf(state, fieldNamed(name)));
}

void upload(Simulation& simulation, const State& state) {
  World& world = simulation.world();
  if (world.levels) {
    world.placeLevels(state.velocityBlocks);
    world.moveToLatestTable("velocity");
  }
  for (const Field& field : allFields()) {
    if (!field.isStateWith(world.setup.settings)) continue;
    if (world.poolOf(field.name)) {
      writeScalars(world, floatsOf(state, field));
    } else {
      upload(simulation, field.name, state);
    }
  }
}

void download(Simulation& simulation, std::string_view name, State& state) {
  const World& world = simulation.world();
  const Field& field = fieldNamed(name);
  state.setField(name, reference::texelsOf(world.read(field), field.hostExtent(world.setup)));
  if (!field.liesInLevels(world.setup.settings)) return;
  const BlockPool& pool = world.levels->pool();
  state.velocityBlocks = pool.activeBlocksIn(simulation.stream(), world.tableOf("velocity"));
  state.levelBlocks = pool.activeBlocksIn(simulation.stream(), pool.table());
}

State downloadFields(Simulation& simulation) {
  State state(simulation.world().setup);
  download(simulation, "velocity", state);
  download(simulation, "scalars", state);
  return state;
}

double referenceError(gpu::Device& device, const Setup& seeded, const Tunings& tunings,
                      uint64_t number) {
  Simulation simulation(device, seeded, Output::none, tunings);
  State expected = seed(simulation, number);
  simulation.step();
  stepOnCpu(expected);
  return reference::stateError(downloadFields(simulation), expected);
}

}  // namespace pyro::explosion
