// Passes that do the work of basic ones, faster. docs/architecture.md shows how to add one.

#include "sim/marches.hpp"
#include "sim/passes/common.hpp"

namespace pyro::sim {
namespace {

const gpu::Kernel advectReact{.name = "advect_react",
                              .fp32 = {{8, 8, 2}, {1, 1, 2}, 1},
                              .fp16 = {{8, 8, 4}, {1, 1, 2}},
                              .space = correctionSpace()};

// The threads at a group's border only help the others.
constexpr int confineHalo = 3;

glm::ivec3 confineCoverage(const gpu::Tuning& tuning) {
  return {glm::ivec2(tuning.group) - 2 * confineHalo, 1};
}

// A group marches through cells.z planes at most.
const gpu::Kernel confineDiverge{
    .name = "confine_diverge",
    .fp32 = {{32, 16, 1}, {1, 1, 32}},
    .fp16 = {{32, 24, 1}, {1, 1, 64}, 1},
    .space = {{{16, 16, 1}, {32, 16, 1}, {16, 32, 1}, {32, 24, 1}, {32, 32, 1}, {64, 16, 1}},
              {{1, 1, 16}, {1, 1, 32}, {1, 1, 64}, {1, 1, 256}},
              2},
    .sharedBytesPerThread = [](const gpu::Tuning& tuning) { return 32 * (1 + tuning.path); },
    .coverage = confineCoverage,
    .hostPlansGroups = true};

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
  gpu::Dispatch dispatch =
      world.overCells(confineDiverge, {world.velocity.now, world.velocity.next, world.solver.rhs()},
                      2 * world.fieldBytes() + world.arrayBytes());
  const gpu::Tuning tuning = world.launch.tuningOf(confineDiverge);
  const glm::ivec3 tiles = gpu::groupsFor(dispatch.work, confineCoverage(tuning));
  dispatch.work.z = planMarches({.tiles = tiles.x * tiles.y,
                                 .depth = tiles.z,
                                 .repeatedPlanes = 2 * confineHalo,
                                 .mostPlanes = tuning.cells.z},
                                world.launch.processors())
                        .count;
  world.launch(dispatch);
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
