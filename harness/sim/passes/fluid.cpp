// The operations of a step, each with a dispatch of its own.

#include "sim/passes/common.hpp"

namespace pyro::sim {
namespace {

using gpu::Kernel;

gpu::SearchSpace blockSpace() {
  return {gpu::volumeGroups(), gpu::cellBlocks()};
}

// For the kernels that use lib/neighbours.glsl.
gpu::SearchSpace stencilSpace() {
  gpu::SearchSpace space = blockSpace();
  space.cells.emplace_back(1, 1, 8);
  space.paths = 2;
  return space;
}

template <int BytesPerCell>
int stencilSharedBytes(const gpu::Tuning& tuning) {
  return tuning.path == 0 ? 0 : BytesPerCell * tuning.cells.x * tuning.cells.y * tuning.cells.z;
}

const Kernel voxelize{.name = "voxelize", .fp32 = {{8, 8, 2}}, .space = {gpu::volumeGroups()}};
const Kernel extendIntoSolids{.name = "extend_into_solids", .fp32 = {{16, 4, 2}}};
const Kernel advect{
    .name = "advect", .fp32 = {{8, 8, 4}}, .fp16 = {{8, 4, 4}, {1, 1, 4}}, .space = blockSpace()};
const Kernel correct{.name = "correct",
                     .fp32 = {{16, 4, 4}, {1, 1, 1}, 1},
                     .fp16 = {{8, 8, 8}},
                     .space = correctionSpace()};
const Kernel emit{.name = "emit", .fp32 = {{8, 4, 4}}};
const Kernel react{
    .name = "react", .fp32 = {{32, 4, 1}}, .fp16 = {{8, 8, 8}, {1, 1, 2}}, .space = blockSpace()};
const Kernel buoyancy{.name = "buoyancy",
                      .fp32 = {{32, 4, 1}, {1, 1, 2}},
                      .fp16 = {{8, 8, 8}, {1, 1, 2}},
                      .space = blockSpace()};
const Kernel fillSolidCells{
    .name = "fill_solids", .fp32 = {{32, 4, 1}, {1, 1, 4}}, .space = blockSpace()};
const Kernel curl{.name = "curl",
                  .fp32 = {{8, 8, 4}, {1, 1, 4}, 1},
                  .fp16 = {{8, 8, 2}, {1, 1, 4}, 1},
                  .space = stencilSpace(),
                  .sharedBytesPerThread = stencilSharedBytes<16>};
const Kernel confine{.name = "confine",
                     .fp32 = {{32, 8, 1}, {1, 1, 4}, 1},
                     .fp16 = {{8, 8, 2}, {1, 1, 8}, 1},
                     .space = stencilSpace(),
                     .sharedBytesPerThread = stencilSharedBytes<4>};
const Kernel divergence{.name = "divergence",
                        .fp32 = {{32, 8, 1}, {1, 1, 4}, 1},
                        .fp16 = {{32, 8, 1}, {1, 2, 4}, 1},
                        .space = stencilSpace(),
                        .sharedBytesPerThread = stencilSharedBytes<8>};
const Kernel gradient{.name = "gradient",
                      .fp32 = {{16, 4, 4}, {1, 1, 4}},
                      .fp16 = {{16, 8, 2}, {1, 1, 2}},
                      .space = blockSpace()};

void recordAdvection(World& world, const gpu::Image& velocity, const gpu::Image& scalars) {
  world.launch(world.overCells(advect, {world.velocity.now, world.scalars.now, velocity, scalars},
                               4 * world.fieldBytes()));
}

void recordPredict(World& world) {
  recordAdvection(world, world.predictedVelocity, world.predictedScalars);
}

void recordAdvect(World& world) {
  recordAdvection(world, world.velocity.next, world.scalars.next);
  world.velocity.swap();
  world.scalars.swap();
}

void recordCorrect(World& world) {
  world.launch(world.overCells(correct, correctionBindings(world), 6 * world.fieldBytes()));
  world.velocity.swap();
  world.scalars.swap();
}

void recordEmit(World& world) {
  const std::vector<Emitter>& emitters = world.setup.scene.emitters;
  const uint32_t active = world.stepParams().activeEmitters;
  Box box;
  for (size_t i = 0; i < emitters.size(); ++i) {
    if (active >> i & 1U) box.include(emitters[i].bounds());
  }
  world.launchOverBox(emit, {world.velocity.now, world.scalars.now}, box,
                      4 * world.velocity.now.format.texelBytes());
}

// The obstacles are still where the last step left them.
void recordExtend(World& world) {
  const Scene& scene = world.setup.scene;
  Box box;
  for (const Obstacle& obstacle : scene.obstacles)
    box.include(obstacle.bounds(world.time() - scene.dt));
  world.launchOverBox(extendIntoSolids, {world.scalars.now}, box, 1);
}

void recordMoveObstacles(World& world) {
  markSolids(world);
  world.domain.update(world.launch);
}

void recordReact(World& world) {
  world.launch(world.overCells(react, {world.scalars.now, world.scalars.next, world.burn},
                               2 * world.fieldBytes() + world.burn.bytes()));
  world.scalars.swap();
}

void recordBuoyancy(World& world) {
  world.launch(world.overCells(
      buoyancy, {world.velocity.now, world.scalars.now, world.burn, world.velocity.next},
      3 * world.fieldBytes() + world.burn.bytes()));
  world.velocity.swap();
}

void recordCurl(World& world) {
  world.launch(world.overCells(curl, {world.velocity.now, world.curl}, 2 * world.fieldBytes()));
}

void recordConfine(World& world) {
  world.launch(world.overCells(confine, {world.velocity.now, world.curl, world.velocity.next},
                               3 * world.fieldBytes()));
  world.velocity.swap();
}

void recordDivergence(World& world) {
  world.launch(world.overCells(divergence, {world.velocity.now, world.solver.rhs()},
                               world.fieldBytes() + world.arrayBytes()));
}

void recordRemoveMean(World& world) {
  world.domain.regions().removeMeans(world.launch, world.solver.rhs());
}

void recordSolve(World& world) {
  world.lastSolve = world.solver.solve(world.launch);
}

void recordGradient(World& world) {
  world.launch(world.overCells(gradient,
                               {world.velocity.now, world.solver.pressure(), world.velocity.next},
                               2 * world.fieldBytes() + world.arrayBytes()));
  world.velocity.swap();
}

bool hasObstacles(const Setup& setup) {
  return !setup.scene.obstacles.empty();
}

}  // namespace

void markSolids(World& world) {
  if (!world.domain.hasSolids()) return;
  const gpu::Buffer& words = world.domain.solidWords();
  gpu::Dispatch dispatch = world.overCells(voxelize, {words}, words.bytes);
  dispatch.work.x = (dispatch.work.x + 31) / 32;
  world.launch(dispatch);
}

void fillSolids(World& world) {
  world.launch(world.overCells(fillSolidCells, {world.velocity.now, world.scalars.now},
                               cellCount(world.setup.grid)));
}

void recordDivergenceAgain(World& world) {
  recordDivergence(world);
  recordRemoveMean(world);
}

std::vector<Pass> fluidPasses() {
  using enum Data;
  const auto always = [](const Setup&) { return true; };
  const auto pass = [](std::string_view name, std::vector<Data> writes,
                       std::function<bool(const Setup&)> enabled, void (*record)(World&)) {
    return Pass{name, stage::simulate, {}, std::move(writes), std::move(enabled), record};
  };
  return {
      pass("extend_into_solids", {scalars}, hasObstacles, recordExtend),
      pass(
          "move_obstacles", {solids},
          [](const Setup& setup) { return setup.scene.obstaclesMove(); }, recordMoveObstacles),
      pass("predict", {predicted}, usesMacCormack, recordPredict),
      pass("correct", {velocity, scalars}, usesMacCormack, recordCorrect),
      pass("advect", {velocity, scalars}, std::not_fn(usesMacCormack), recordAdvect),
      pass("emit", {velocity, scalars}, always, recordEmit),
      pass("react", {scalars, burn}, always, recordReact),
      pass("buoyancy", {velocity, burnInVelocity}, always, recordBuoyancy),
      pass("fill_solids", {velocity, scalars, burnInVelocity}, hasObstacles, fillSolids),
      pass("curl", {Data::curl}, always, recordCurl),
      pass("confine", {velocity, burnInVelocity}, always, recordConfine),
      pass("divergence", {rhs}, always, recordDivergence),
      pass("remove_mean", {rhs}, always, recordRemoveMean),
      pass("solve", {pressure}, always, recordSolve),
      pass("gradient", {velocity}, always, recordGradient),
  };
}

}  // namespace pyro::sim
