#include "sim/world.hpp"

#include <glm/common.hpp>

#include <algorithm>

namespace pyro::sim {

Grid shadowGrid(const Setup& setup) {
  return setup.settings.shadow == Shadow::half ? (setup.grid + 1) / 2 : setup.grid;
}

Resources::Resources(gpu::Arena& arena, const Setup& setup, Output output)
    : scene(arena.buffer(sizeof(shader::SceneParams))),
      domain(arena, setup.grid, setup.scene.walls, SolidsPlan::of(setup.scene),
             setup.settings.solver),
      solver(arena, domain, setup.settings) {
  const std::vector<PlannedPass> plan = planFrame(setup);
  const auto isWritten = [&](Data data) {
    return std::ranges::any_of(
        plan, [&](const auto& each) { return std::ranges::count(each.pass->writes, data) > 0; });
  };
  const bool half = setup.settings.halfFields();
  const auto field = [&] { return arena.image(setup.grid, {4, half}); };
  velocity = {field(), field()};
  scalars = {field(), field()};
  if (isWritten(Data::predicted) || isWritten(Data::curl)) curl = predictedVelocity = field();
  if (isWritten(Data::predicted)) predictedScalars = field();
  if (isWritten(Data::burn)) burn = arena.image(setup.grid, {1, half});
  if (output == Output::none) return;

  shadow = {arena.image(shadowGrid(setup), {1, half}), arena.image(shadowGrid(setup), {1, half})};
  // FP16 at either precision: only that format can be filtered on every device.
  glowTable = arena.image({BLACKBODY_ENTRIES, 1, 1}, {4, true});
  const size_t pixels = cellCount({setup.frameSize, 1});
  frame = arena.buffer(pixels * sizeof(uint32_t));
  radiance = arena.buffer(output == Output::frameAndRadiance ? pixels * sizeof(glm::vec4) : 0);
}

shader::StepParams World::stepParams() const {
  const Scene& physics = setup.scene;
  uint32_t active = 0;
  for (size_t i = 0; i < physics.emitters.size(); ++i) {
    if (physics.emitters[i].activeAt((step - 1) * physics.dt)) active |= 1U << i;
  }
  return {.size = setup.grid,
          .activeEmitters = active,
          .texel = 1.0 / Vec3(setup.grid),
          .time = static_cast<float>(time()),
          .cellsPerSpeed = static_cast<float>(physics.dt / physics.cellSize(setup.grid))};
}

gpu::Dispatch World::overCells(const gpu::Kernel& kernel, const std::vector<gpu::Binding>& own,
                               uint64_t bytes) const {
  std::vector<gpu::Binding> bindings{scene, domain.faces()};
  bindings.insert(bindings.end(), own.begin(), own.end());
  return {&kernel, setup.grid, bindings, stepParams(), bytes};
}

void World::launchOverBox(const gpu::Kernel& kernel, const std::vector<gpu::Binding>& own,
                          const Box& box, uint64_t bytesPerCell) const {
  const auto inCells = [&](Vec3 metres) {
    return glm::clamp(metres / setup.scene.cellSize(setup.grid), Vec3(0), Vec3(setup.grid));
  };
  shader::StepParams params = stepParams();
  params.origin = glm::floor(inCells(box.low));
  const Grid size = Grid(glm::ceil(inCells(box.high))) - params.origin;
  if (std::min({size.x, size.y, size.z}) <= 0) return;
  gpu::Dispatch dispatch = overCells(kernel, own, bytesPerCell * cellCount(size));
  dispatch.work = size;
  dispatch.params = params;
  launch(dispatch);
}

}  // namespace pyro::sim
