// Advection and what follows it within a cell, where the scalars and the velocity differ in their
// storage, their grid or their scheme. The scalars go first, because both move with the velocity of
// the last step.

#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

const Kernel chooseKernel = choiceKernel("choose_blocks");

// With an adaptive velocity, a group has eight blocks.
Kernel chooseEightKernel(const char* name, Tuning tuning) {
  Kernel kernel = chooseKernel;
  kernel.name = name;
  kernel.fp32 = kernel.fp16 = tuning;
  kernel.space.groups.emplace_back(256, 1, 1);
  kernel.coverage = [](const Tuning&) { return Grid(2); };
  return kernel;
}

const Kernel& chooseKernelFor(const Settings& settings) {
  // A block has far more cells of a full velocity to share among the threads.
  static const Kernel full = chooseEightKernel("choose_blocks_levels", {{128, 1, 1}, {4, 1, 1}});
  static const Kernel coarse = chooseEightKernel("choose_blocks_coarse_levels", chooseKernel.fp32);
  return !settings.isAdaptive() ? chooseKernel : settings.gridRatio() == 1 ? full : coarse;
}

void chooseBlocks(World& world) {
  BlockPool& pool = *world.poolOf("scalars");
  // A block that holds matter is wanted without a look at its velocity.
  const uint64_t velocityBytes = world.bytes("velocity") *
                                 static_cast<uint64_t>(pool.total() - pool.activeCount) /
                                 static_cast<uint64_t>(pool.total());
  Launch dispatch{
      .kernel = &chooseKernelFor(world.setup.settings),
      .work = pool.blocks(),
      .bindings = {world.scene, {}, world.image("velocity"), pool.needs()},
      .params = world.stepParams(world.setup.grid),
      .bytes = velocityBytes + pool.needs().bytes,
      .constants = shader::Constants().with(CONSTANT_RATIO, world.setup.settings.gridRatio())};
  world.bindAsSource("scalars", dispatch);
  pool.bindAsOwn(dispatch);
  world.bindFlow(dispatch);
  world.launch(dispatch);
  world.placeBlocks(pool);
  if (world.beforeAdvection) world.beforeAdvection();
}

// The kernel finds the solids by arithmetic, and writes no other cell. The boxes around the
// obstacles stand in for their cells.
void countSolidCellsOnly(const World& world, Launch& dispatch) {
  const Scene& scene = world.setup.scene;
  const Vec3 extent = scene.extent(world.setup.grid);
  double share = 0;
  for (const Obstacle& obstacle : scene.obstacles) {
    const Box box = obstacle.bounds(world.time() - scene.dt);
    const Vec3 sides =
        glm::clamp(box.high / extent, 0.0, 1.0) - glm::clamp(box.low / extent, 0.0, 1.0);
    share += sides.x * sides.y * sides.z;
  }
  dispatch.bytes =
      static_cast<uint64_t>(static_cast<double>(dispatch.bytes) * std::min(share, 1.0));
}

// Those that note the contents of blocks have two paths.
Kernel scalarsKernel(const char* name, Tuning tuning, int paths = 1) {
  return {.name = name,
          .fp32 = tuning,
          .space = partsOfABlock({{1, 1, 1}, {1, 1, 2}, {1, 2, 1}, {1, 1, 4}, {1, 2, 2}}, paths),
          .hostPlansGroups = true};
}

// The bindings of lib/carried_maccormack.glsl. Without a prediction, the scalars stand in for it.
std::vector<Input> scalarsCorrectionInputs(bool predicted) {
  using enum frame::Filter;
  return {"velocity",
          "scalars",
          predicted ? "predicted_scalars" : "scalars",
          {"scalars", lowest},
          {"scalars", highest}};
}

// The bindings of lib/maccormack.glsl, without those of the scalars.
std::vector<Input> velocityCorrectionInputs(bool predicted) {
  using enum frame::Filter;
  return {"velocity",
          Input(predicted ? "predicted_velocity" : "velocity").at(4),
          Input("velocity", lowest).at(6),
          {"velocity", highest}};
}

std::vector<Pass> tracedScalarsPasses() {
  const Kernel advectScalars = scalarsKernel("advect_scalars", {{8, 8, 2}, {1, 1, 4}});
  return {
      {.name = "predict_scalars",
       .enabled = usesMacCormack,
       .reads = {"velocity", "scalars"},
       .writes = {"predicted_scalars"},
       .onCpu = {reference::predictScalars},
       .errors = {error_of::filtering},
       .kernel = advectScalars,
       .adjust = joinGrids},
      {.name = "correct_scalars",
       .enabled = usesMacCormack,
       .reads = scalarsCorrectionInputs(true),
       .writes = {"scalars"},
       .onCpu = {reference::correctScalars},
       .errors = {error_of::filtering},
       .ties = {Tie::fuelLimiter, Tie::oxygenLimiter, Tie::temperatureLimiter, Tie::densityLimiter},
       .kernel = scalarsKernel("correct_scalars", {{8, 8, 2}, {1, 1, 2}}),
       .adjust = joinGrids},
      {.name = "advect_scalars",
       .enabled = std::not_fn(usesMacCormack),
       .reads = {"velocity", "scalars"},
       .writes = {"scalars"},
       .onCpu = {reference::predictScalars, reference::takePredictedScalars},
       .errors = {error_of::filtering},
       .kernel = advectScalars,
       .adjust = joinGrids},
  };
}

std::vector<Pass> centredVelocityPasses() {
  const Kernel advectVelocity{.name = "advect_velocity",
                              .fp32 = {{8, 8, 4}},
                              .fp16 = {{8, 4, 4}, {1, 1, 4}},
                              .space = blockSpace()};
  return {
      {.name = "predict_velocity",
       .enabled = usesMacCormack,
       .reads = {"velocity"},
       .writes = {"predicted_velocity"},
       .outputsAt = 4,
       .onCpu = {reference::predictVelocity},
       .errors = {error_of::filtering},
       .kernel = advectVelocity},
      {.name = "correct_velocity",
       .enabled = usesMacCormack,
       .reads = velocityCorrectionInputs(true),
       .writes = {"velocity"},
       .outputsAt = 10,
       .onCpu = {reference::correctVelocity},
       .errors = {error_of::filtering},
       .ties = {Tie::velocityLimiter},
       .kernel = {.name = "correct_velocity",
                  .fp32 = {{16, 4, 4}, {1, 1, 1}, 1},
                  .fp16 = {{8, 8, 4}, {1, 1, 2}},
                  .space = correctionSpace()}},
      {.name = "advect_velocity",
       .enabled = std::not_fn(usesMacCormack),
       .reads = {"velocity"},
       .writes = {"velocity"},
       .outputsAt = 4,
       .onCpu = {reference::predictVelocity, reference::takePredictedVelocity},
       .errors = {error_of::filtering},
       .kernel = advectVelocity},
      {.name = "force_velocity",
       .reads = {"velocity", "scalars", "burn"},
       .writes = {"velocity", "carried_burn"},
       .onCpu = {reference::emitVelocity, reference::applyBuoyancy, reference::moveWithSolids},
       .errors = {error_of::meanOfEight, error_of::emitterEdges},
       .kernel = {.name = "force_velocity", .fp32 = {{8, 8, 4}, {1, 1, 2}}, .space = blockSpace()},
       .adjust = joinGrids},
  };
}

}  // namespace

void joinGrids(const World& world, Launch& dispatch) {
  dispatch.constants.set(CONSTANT_RATIO, world.setup.settings.gridRatio());
  dispatch.constants.set(SWITCH_MACCORMACK, usesMacCormack(world.setup));
}

std::vector<Pass> apartPasses() {
  std::vector<Pass> passes{
      {.name = "extend_scalars",
       .enabled = hasObstacles,
       .writes = {"scalars"},
       .onCpu = {reference::extendIntoSolids},
       .kernel = {.name = "extend_scalars",
                  .fp32 = {{8, 4, 4}},
                  .space = partsOfABlock(),
                  .hostPlansGroups = true},
       .adjust = countSolidCellsOnly},
      // The reference is dense, so the right blocks are those that make no difference to it.
      {.name = "choose_blocks", .enabled = isSparse, .reads = {"velocity"}, .record = chooseBlocks},
  };
  for (const Pass& pass : conservativePasses()) passes.push_back(onlyIf(conserves, pass));
  for (const Pass& pass : tracedScalarsPasses())
    passes.push_back(onlyIf(std::not_fn(conserves), pass));
  passes.push_back({.name = "react_scalars",
                    .reads = {"scalars"},
                    .writes = {"scalars", "burn"},
                    .onCpu = {reference::emitScalars, reference::react, reference::emptySolids},
                    .errors = {error_of::emitterEdges},
                    .ties = {Tie::ignition},
                    .kernel = scalarsKernel("react_scalars", {{8, 8, 2}, {1, 1, 2}, 1}, 2)});
  for (const Pass& pass : centredVelocityPasses())
    passes.push_back(onlyIf(std::not_fn(isStaggered), pass));
  for (Pass& pass : passes) pass = onlyIf(advectsApart, pass);
  return passes;
}

std::vector<Pass> fusedApartPasses(bool corrects) {
  std::vector<Input> forces = velocityCorrectionInputs(corrects);
  forces.insert(forces.begin() + 1, "scalars");
  forces.push_back(Input("burn").at(10));
  return {{.name = "advance_scalars",
           .replaces = {"correct_scalars", "advect_scalars", "react_scalars"},
           .enabled = std::not_fn(conserves),
           .reads = scalarsCorrectionInputs(corrects),
           .writes = {"scalars", "burn"},
           .kernel = scalarsKernel("advance_scalars", {{8, 8, 2}, {1, 1, 4}, 1}, 2),
           .adjust = joinGrids},
          {.name = "advance_velocity",
           .replaces = {"correct_velocity", "advect_velocity", "force_velocity"},
           .reads = forces,
           .writes = {"velocity", "carried_burn"},
           .kernel = {.name = "advance_velocity",
                      .fp32 = {{8, 8, 2}, {1, 1, 2}, 1},
                      .fp16 = {{8, 8, 4}, {1, 1, 2}},
                      .space = correctionSpace()},
           .adjust = joinGrids}};
}

}  // namespace pyro::explosion
