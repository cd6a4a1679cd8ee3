// Passes that do the work of basic ones, faster. docs/architecture.md shows how to add one.

#include "sim/passes/common.hpp"

namespace pyro::sim {
namespace {

const gpu::Kernel advectReact{.name = "advect_react",
                              .fp32 = {{8, 8, 2}, {1, 1, 2}, 1},
                              .fp16 = {{8, 8, 4}, {1, 1, 2}},
                              .space = correctionSpace()};

// A group marches through cells.z planes, and a border of three threads only helps the others.
const gpu::Kernel confineDiverge{
    .name = "confine_diverge",
    .fp32 = {{32, 16, 1}, {1, 1, 32}},
    .space = {{{16, 16, 1}, {32, 16, 1}, {16, 32, 1}, {32, 24, 1}, {32, 32, 1}, {64, 16, 1}},
              {{1, 1, 8}, {1, 1, 16}, {1, 1, 32}, {1, 1, 64}}},
    .sharedBytesPerThread = 32,
    .coverage = [](const gpu::Tuning& tuning) {
      return glm::ivec3(tuning.group.x - 6, tuning.group.y - 6, tuning.cells.z);
    }};

void recordAdvectReact(World& world) {
  const bool corrects = usesMacCormack(world.setup);
  gpu::Dispatch dispatch = world.overCells(advectReact, correctionBindings(world),
                                           (corrects ? 6 : 4) * world.fieldBytes());
  dispatch.switches = dispatch.switches.with(SWITCH_MACCORMACK, corrects);
  world.launch(dispatch);
  world.velocity.swap();
  world.scalars.swap();
}

void recordConfineDiverge(World& world) {
  world.launch(world.overCells(confineDiverge,
                               {world.velocity.now, world.velocity.next, world.solver.rhs()},
                               2 * world.fieldBytes() + world.arrayBytes()));
  world.velocity.swap();
}

bool isFused(const Setup& setup) {
  return setup.settings.fusion == Fusion::fused;
}

}  // namespace

std::vector<Pass> optimizations() {
  return {
      {.name = "advect_react",
       .stage = stage::simulate,
       .replaces = {"correct", "advect", "emit", "react", "buoyancy", "fill_solids"},
       .writes = {Data::velocity, Data::scalars, Data::burnInVelocity},
       .enabled = isFused,
       .record = recordAdvectReact},
      {.name = "confine_diverge",
       .stage = stage::simulate,
       .replaces = {"curl", "confine", "divergence"},
       .writes = {Data::velocity, Data::burnInVelocity, Data::rhs},
       .enabled = isFused,
       .record = recordConfineDiverge},
  };
}

}  // namespace pyro::sim
