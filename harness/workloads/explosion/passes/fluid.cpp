// The operations of a step, each with a dispatch of its own.

#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

// For the kernels that use lib/neighbours.glsl.
SearchSpace stencilSpace() {
  SearchSpace space = blockSpace();
  space.cells.emplace_back(1, 1, 8);
  space.paths = 2;
  return space;
}

template <int BytesPerCell>
int stencilSharedBytes(const Tuning& tuning) {
  return tuning.path == 0 ? 0 : BytesPerCell * tuning.cells.x * tuning.cells.y * tuning.cells.z;
}

// Narrows the dispatch to the cells that the box touches, each of which moves `bytesPerCell`.
void coverOnly(const Box& box, uint64_t bytesPerCell, const World& world, Launch& dispatch) {
  const auto inCells = [&](Vec3 metres) {
    return glm::clamp(metres / world.setup.scene.cellSize(dispatch.work), Vec3(0),
                      Vec3(dispatch.work));
  };
  kernels::StepParams params = world.stepParams(dispatch.work);
  params.origin = glm::floor(inCells(box.low));
  dispatch.work = glm::max(Grid(glm::ceil(inCells(box.high))) - params.origin, 0);
  dispatch.params = params;
  dispatch.bytes = bytesPerCell * cellCount(dispatch.work);
}

void coverActiveEmitters(const World& world, Launch& dispatch) {
  Box box;
  for (const Emitter& emitter : world.setup.scene.emitters) {
    if (world.isActive(emitter)) box.include(emitter.bounds(world.time(), world.setup.scene.dt));
  }
  // It reads what it writes.
  coverOnly(box, 2 * dispatch.bytes / cellCount(dispatch.work), world, dispatch);
}

// They are still where the last step left them.
void coverObstacles(const World& world, Launch& dispatch) {
  const Scene& scene = world.setup.scene;
  Box box;
  for (const Obstacle& obstacle : scene.obstacles)
    box.include(obstacle.bounds(world.time() - scene.dt));
  coverOnly(box, 1, world, dispatch);
}

// Most cells only have their faces read.
void countAByteACell(const World& /*world*/, Launch& dispatch) {
  dispatch.bytes = cellCount(dispatch.work);
}

}  // namespace

void markSolids(World& world) {
  static const Pass voxelize{
      .writes = {"solids"},
      .kernel = {.name = "voxelize", .fp32 = {{8, 8, 2}}, .space = {volumeGroups()}},
      .adjust = [](const World&, Launch& dispatch) {
        dispatch.work.x = groupsFor(dispatch.work.x, 32);
      }};
  if (world.domain.hasSolids()) launchPass(world, voxelize);
}

std::vector<Pass> advectionPasses() {
  const Kernel advect{
      .name = "advect", .fp32 = {{8, 8, 4}}, .fp16 = {{8, 4, 4}, {1, 1, 4}}, .space = blockSpace()};
  std::vector<Pass> passes{
      {.name = "extend_into_solids",
       .enabled = hasObstacles,
       .writes = {"scalars"},
       .onCpu = {reference::extendIntoSolids},
       .kernel = {.name = "extend_into_solids", .fp32 = {{16, 4, 2}}},
       .adjust = coverObstacles},
      {.name = "move_obstacles",
       .enabled = [](const Setup& setup) { return setup.scene.obstaclesMove(); },
       .writes = {"solids"},
       .onCpu = {reference::moveObstacles},
       .record =
           [](World& world) {
             markSolids(world);
             world.domain.update(world.launch);
           }},
      {.name = "predict",
       .enabled = usesMacCormack,
       .reads = {"velocity", "scalars"},
       .writes = {"predicted_velocity", "predicted_scalars"},
       .onCpu = {reference::predictScalars, reference::predictVelocity},
       .errors = {error_of::filtering},
       .kernel = advect},
      {.name = "correct",
       .enabled = usesMacCormack,
       .reads = correctionInputs(true),
       .writes = {"velocity", "scalars"},
       .onCpu = {reference::correctScalars, reference::correctVelocity},
       .errors = {error_of::filtering},
       .ties = {Tie::fuelLimiter, Tie::oxygenLimiter, Tie::temperatureLimiter, Tie::densityLimiter,
                Tie::velocityLimiter},
       .kernel = {.name = "correct",
                  .fp32 = {{16, 4, 4}, {1, 1, 1}, 1},
                  .fp16 = {{8, 8, 8}},
                  .space = correctionSpace()}},
      {.name = "advect",
       .enabled = std::not_fn(usesMacCormack),
       .reads = {"velocity", "scalars"},
       .writes = {"velocity", "scalars"},
       .onCpu = {reference::predictScalars, reference::predictVelocity,
                 reference::takePredictedScalars, reference::takePredictedVelocity},
       .errors = {error_of::filtering},
       .kernel = advect},
      {.name = "emit",
       .writes = {"velocity", "scalars"},
       .onCpu = {reference::emitScalars, reference::emitVelocity},
       .errors = {error_of::emitterEdges},
       .kernel = {.name = "emit", .fp32 = {{8, 4, 4}}},
       .adjust = coverActiveEmitters},
      {.name = "react",
       .reads = {"scalars"},
       .writes = {"scalars", "burn"},
       .onCpu = {reference::react},
       .ties = {Tie::ignition},
       .kernel = {.name = "react",
                  .fp32 = {{32, 4, 1}},
                  .fp16 = {{8, 8, 8}, {1, 1, 2}},
                  .space = blockSpace()}},
      {.name = "buoyancy",
       .reads = {"velocity", "scalars", "burn"},
       .writes = {"velocity", "carried_burn"},
       .onCpu = {reference::applyBuoyancy},
       .kernel = {.name = "buoyancy",
                  .fp32 = {{32, 4, 1}, {1, 1, 2}},
                  .fp16 = {{8, 8, 8}, {1, 1, 2}},
                  .space = blockSpace()}},
      {.name = "fill_solids",
       .enabled = hasObstacles,
       .writes = {"velocity", "scalars", "carried_burn"},
       .onCpu = {reference::emptySolids, reference::moveWithSolids},
       .kernel = {.name = "fill_solids", .fp32 = {{32, 4, 1}, {1, 1, 4}}, .space = blockSpace()},
       .adjust = countAByteACell},
  };
  for (Pass& pass : passes) {
    if (!pass.writesField("solids")) pass = onlyIf(std::not_fn(advectsApart), pass);
  }
  return passes;
}

std::vector<Pass> projectionPasses() {
  return {
      {.name = "curl",
       .reads = {"velocity"},
       .writes = {"curl"},
       .onCpu = {reference::findCurl},
       .kernel = {.name = "curl",
                  .fp32 = {{8, 8, 4}, {1, 1, 4}, 1},
                  .fp16 = {{8, 8, 2}, {1, 1, 4}, 1},
                  .space = stencilSpace(),
                  .leanCells = {1, 1, 2},
                  .sharedBytesPerThread = stencilSharedBytes<16>}},
      {.name = "confine",
       .enabled = std::not_fn(isStaggered),
       .reads = {"velocity", "curl"},
       .writes = {"velocity", "carried_burn"},
       .onCpu = {reference::confine},
       .errors = {error_of::direction},
       .kernel = {.name = "confine",
                  .fp32 = {{32, 8, 1}, {1, 1, 4}, 1},
                  .fp16 = {{8, 8, 2}, {1, 1, 8}, 1},
                  .space = stencilSpace(),
                  .leanCells = {1, 1, 2},
                  .sharedBytesPerThread = stencilSharedBytes<4>}},
      {.name = "confine_faces",
       .enabled = isStaggered,
       .reads = {"face_velocity", "curl"},
       .writes = {"face_velocity"},
       .onCpu = {reference::confineFaces},
       .errors = {error_of::direction},
       .kernel = {.name = "confine_faces",
                  .fp32 = {{8, 8, 4}},
                  .space = {volumeGroups(), {{1, 1, 1}, {1, 1, 2}, {1, 2, 1}}}}},
      {.name = "diverge_faces",
       .enabled = isStaggered,
       .reads = {"face_velocity"},
       .writes = {"rhs"},
       .onCpu = {reference::divergeFaces},
       .kernel = {.name = "diverge_faces", .fp32 = {{32, 4, 1}, {1, 1, 4}}, .space = blockSpace()}},
      {.name = "divergence",
       .enabled = std::not_fn(isStaggered),
       .reads = {"velocity", "carried_burn"},
       .writes = {"rhs"},
       .onCpu = {reference::findDivergence},
       .kernel = {.name = "divergence",
                  .fp32 = {{32, 8, 1}, {1, 1, 4}, 1},
                  .fp16 = {{32, 8, 1}, {1, 2, 4}, 1},
                  .space = stencilSpace(),
                  .leanCells = {1, 1, 2},
                  .sharedBytesPerThread = stencilSharedBytes<8>}},
      {.name = "remove_mean",
       .reads = {"rhs"},
       .writes = {"rhs"},
       .onCpu = {reference::removeMean},
       .record =
           [](World& world) {
             world.domain.regions().removeMeans(world.launch, world.solver.rhs());
           }},
      {.name = "solve",
       .reads = {"rhs", "pressure"},
       .writes = {"pressure"},
       .onCpu = {reference::solve},
       .record = [](World& world) { world.lastSolve = world.solver.solve(world.launch); }},
      {.name = "project_faces",
       .enabled = isStaggered,
       .reads = {"face_velocity", "pressure"},
       .writes = {"face_velocity", "velocity"},
       .onCpu = {reference::projectFaces},
       .kernel = {.name = "project_faces",
                  .fp32 = {{8, 8, 2}, {1, 1, 2}},
                  // On an H100, wider groups slow down the passes that read these fields.
                  .fp16 = {{8, 4, 4}, {1, 1, 4}},
                  .space = blockSpace(),
                  .leanCells = {1, 1, 2}}},
      {.name = "gradient",
       .enabled = std::not_fn(isStaggered),
       .reads = {"velocity", "pressure"},
       .writes = {"velocity"},
       .onCpu = {reference::subtractGradient},
       .kernel = {.name = "gradient",
                  .fp32 = {{16, 4, 4}, {1, 1, 4}},
                  .fp16 = {{16, 8, 2}, {1, 1, 2}},
                  .space = blockSpace()}},
  };
}

}  // namespace pyro::explosion
