// Passes that do the work of basic ones, faster.

#include "explosion/launch/marches.hpp"
#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

// The threads at a group's border only help the others.
constexpr int confineHalo = 3;

// A group marches through cells.z planes at most.
Kernel confineKernel(const char* name) {
  return {.name = name,
          .fp32 = {{32, 16, 1}, {1, 1, 32}},
          .fp16 = {{32, 24, 1}, {1, 1, 64}, 1},
          .space = {{{16, 16, 1}, {32, 16, 1}, {16, 32, 1}, {32, 24, 1}, {32, 32, 1}, {64, 16, 1}},
                    {{1, 1, 16}, {1, 1, 32}, {1, 1, 64}, {1, 1, 256}},
                    2},
          .sharedBytesPerThread = [](const Tuning& tuning) { return 32 * (1 + tuning.path); },
          .coverage = confineCoverage,
          .hostPlansGroups = true};
}

void planConfineMarches(const World& world, Launch& dispatch) {
  const Tuning tuning = world.launch.tuningOf(*dispatch.kernel);
  dispatch.work = world.velocitySetup.grid;
  const glm::ivec3 tiles = groupsFor(dispatch.work, confineCoverage(tuning));
  dispatch.work.z = planMarches({.tiles = tiles.x * tiles.y,
                                 .depth = tiles.z,
                                 .repeatedPlanes = 2 * confineHalo,
                                 .mostPlanes = tuning.cells.z},
                                world.launch.processors())
                        .count;
}

bool isFused(const Setup& setup) {
  return setup.settings.fusion == Fusion::fused;
}

Pass advectReact(bool corrects) {
  return {.name = "advect_react",
          .replaces = {"correct", "advect", "emit", "react", "buoyancy", "fill_solids"},
          .reads = correctionInputs(corrects),
          .writes = {"velocity", "scalars", "carried_burn"},
          .kernel = {.name = "advect_react",
                     .fp32 = {{8, 8, 2}, {1, 1, 2}, 1},
                     .fp16 = {{8, 8, 4}, {1, 1, 2}},
                     .space = correctionSpace()},
          .adjust = [=](const World&, Launch& dispatch) {
            dispatch.constants.set(SWITCH_MACCORMACK, corrects);
          }};
}

}  // namespace

glm::ivec3 confineCoverage(const Tuning& tuning) {
  return {glm::ivec2(tuning.group) - 2 * confineHalo, 1};
}

std::vector<Pass> optimizations() {
  std::vector<Pass> passes{
      {.name = "confine_diverge",
       .replaces = {"curl", "confine", "divergence"},
       .enabled = [](const Setup& setup) { return isFused(setup) && !isStaggered(setup); },
       .reads = {"velocity", "carried_burn"},
       .writes = {"velocity", "carried_burn", "rhs"},
       .kernel = confineKernel("confine_diverge"),
       .adjust = planConfineMarches},
      {.name = "confine_diverge_faces",
       .replaces = {"centre_faces", "curl", "confine_faces", "diverge_faces"},
       .enabled = [](const Setup& setup) { return isFused(setup) && isStaggered(setup); },
       .reads = {"face_velocity"},
       .writes = {"face_velocity", "rhs"},
       .kernel = confineKernel("confine_diverge_faces"),
       .adjust = planConfineMarches},
      onlyIf(isFused, carryXy()),
      onlyIf(isFused, carryReact()),
  };
  for (const bool corrects : {true, false}) {
    std::vector<Pass> fused = fusedApartPasses(corrects);
    fused.push_back(advectReact(corrects));
    fused.push_back(advanceFaces(corrects));
    for (const Pass& pass : fused) {
      passes.push_back(onlyIf(
          [=](const Setup& setup) { return isFused(setup) && usesMacCormack(setup) == corrects; },
          pass));
    }
  }
  return passes;
}

}  // namespace pyro::explosion
