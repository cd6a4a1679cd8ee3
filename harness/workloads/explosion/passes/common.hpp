// What the basic passes share with the optimizations that replace them.
#pragma once

#include "explosion/passes/errors.hpp"
#include "explosion/passes/pass.hpp"
#include "explosion/reference/operations.hpp"
#include "explosion/world/world.hpp"

namespace pyro::explosion {

using reference::Tie;

// For all that is traced. Conservative advection traces the velocity alone.
inline bool usesMacCormack(const Setup& setup) {
  return setup.settings.advection != Advection::semiLagrangian;
}

inline bool conserves(const Setup& setup) {
  return setup.settings.conserves();
}

inline bool isStaggered(const Setup& setup) {
  return setup.settings.isStaggered();
}

inline bool hasObstacles(const Setup& setup) {
  return !setup.scene.obstacles.empty();
}

inline bool advectsApart(const Setup& setup) {
  return setup.settings.advectsApart();
}

inline bool isSparse(const Setup& setup) {
  return setup.settings.isSparse();
}

inline bool isAdaptive(const Setup& setup) {
  return setup.settings.isAdaptive();
}

// The pass, enabled only where the condition holds as well.
inline Pass onlyIf(std::function<bool(const Setup&)> condition, Pass pass) {
  pass.enabled = [condition = std::move(condition), before = pass.enabled](const Setup& setup) {
    return condition(setup) && before(setup);
  };
  return pass;
}

inline SearchSpace blockSpace() {
  return {volumeGroups(), cellBlocks()};
}

// For lib/own_block.glsl: whole groups fill a block.
inline SearchSpace partsOfABlock(std::vector<glm::ivec3> cells = {{1, 1, 1}}, int paths = 1) {
  return {{{8, 4, 2},
           {8, 4, 4},
           {8, 8, 1},
           {8, 8, 2},
           {8, 8, 4},
           {4, 4, 4},
           {16, 4, 2},
           {16, 8, 1},
           {16, 8, 2}},
          std::move(cells),
          paths};
}

// For lib/choice.glsl: a group for each block.
inline Kernel choiceKernel(const char* name) {
  return {.name = name,
          .fp32 = {{64, 1, 1}, {2, 1, 1}},
          .space = {{{32, 1, 1}, {64, 1, 1}, {128, 1, 1}},
                    {{1, 1, 1}, {2, 1, 1}, {4, 1, 1}, {8, 1, 1}}},
          .coverage = [](const Tuning&) { return Grid(1); },
          .hostPlansGroups = true};
}

// The bindings of lib/maccormack.glsl. Without a prediction, the fields themselves stand in for it.
inline std::vector<Input> correctionInputs(bool predicted) {
  using enum frame::Filter;
  return {"velocity",
          "scalars",
          predicted ? "predicted_velocity" : "velocity",
          predicted ? "predicted_scalars" : "scalars",
          {"velocity", lowest},
          {"velocity", highest},
          {"scalars", lowest},
          {"scalars", highest}};
}

// Path 0 finds the limiter's range with min/max samplers, and path 1 with eight fetches.
inline SearchSpace correctionSpace() {
  return {volumeGroups(), {{1, 1, 1}, {1, 1, 2}}, 2};
}

// Of the scalars and of the velocity, where they are stored apart. Each does the work of its last
// stage of advection, and of the pass after that.
std::vector<Pass> fusedApartPasses(bool corrects);

// For a kernel that works between the grids of the scalars and the velocity, or advects either way.
void joinGrids(const World& world, Launch& dispatch);

// Conservative advection, its first two sweeps in one, and its last fused with the reaction.
std::vector<Pass> conservativePasses();
Pass carryXy();
Pass carryReact();
// The axes of the sweeps that a pass does, and the switches of a kernel that does one.
std::vector<int> sweptAxes(const PlannedPass& planned);
shader::Constants switchesAlong(int axis);

// The last stage of a staggered velocity's advection, fused with the forces.
Pass advanceFaces(bool corrects);

// The cells of a plane that a group of lib/confine_march.glsl finishes.
glm::ivec3 confineCoverage(const Tuning& tuning);

// Writes the domain's solid words for the world's time.
void markSolids(World& world);

}  // namespace pyro::explosion
