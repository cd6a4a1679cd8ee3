// The passes of an adaptive velocity. Those of a dense one do most of the work, in a form whose
// groups cover the blocks of all levels at once.

#include "explosion/reference/levels.hpp"
#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

namespace levels = reference::levels;

constexpr Grid parentsOfABlock(FLOW_CELLS / 2);
const std::vector<glm::ivec3> severalCells{{1, 1, 1}, {1, 1, 2}, {1, 2, 1}, {1, 1, 4}, {1, 2, 2}};

const Kernel chooseLevel = choiceKernel("choose_levels");
const Kernel joinKernel{.name = "join_levels",
                        .fp32 = {{16, 4, 2}},
                        .space = partsOfAFlowBlock(parentsOfABlock, {{1, 1, 1}}),
                        .hostPlansGroups = true};
const Kernel coarsenLevel{.name = "coarsen_level",
                          .fp32 = {{8, 8, 2}, {1, 1, 2}},
                          .space = partsOfAFlowBlock(parentsOfABlock, severalCells),
                          .hostPlansGroups = true};

void chooseLevels(World& world) {
  const LevelShape& shape = world.levels->shape();
  kernels::StepParams params = world.stepParams(world.setup.grid);
  for (int level = 0; level < shape.count(); ++level) {
    params.origin.x = level;
    Launch dispatch{
        .kernel = &chooseLevel,
        .work = shape.blocksOf(level),
        .bindings = {world.scene, {}, {}, world.levels->pool().needs()},
        .params = params,
        .bytes = cellCount(shape.blocksOf(level)) * sizeof(uint32_t),
        .constants = shader::Constants().with(CONSTANT_RATIO, world.setup.settings.gridRatio())};
    world.bindAsSource("scalars", dispatch);
    world.poolOf("scalars")->bindAsOwn(dispatch);
    world.bindFlow(dispatch);
    world.launch(dispatch);
  }
  world.placeLevels();
}

void joinLevels(World& world) {
  // At a guess, one face of each block is a border.
  world.levels->run(world.launch,
                    {.kernel = &joinKernel,
                     .bindings = {{}, {}, world.image("velocity"), world.solver.rhs()},
                     .bytes = (world.bytes("velocity") + 2 * world.bytes("rhs")) / FLOW_CELLS},
                    ALL_LEVELS, parentsOfABlock);
}

void coarsenLevels(World& world) {
  const frame::Image& velocity = world.image("velocity");
  for (int level = 0; level < world.levels->shape().last(); ++level) {
    world.levels->run(
        world.launch,
        {.kernel = &coarsenLevel,
         .bindings = {velocity, velocity},
         .params = level,
         .bytes = world.levels->cellsOf(level) * velocity.format.texelBytes() * 9 / 8},
        level, parentsOfABlock);
  }
}

// What differs from the dense form of a pass.
struct LevelForm {
  void (*onCpu)(reference::State&) = nullptr;
  Tuning fp32{};
  Tuning fp16 = fp32;
};

const std::map<std::string_view, LevelForm> levelForms{
    {"predict_velocity", {levels::predictVelocity, {{8, 8, 4}}, {{8, 4, 4}, {1, 1, 4}}}},
    {"advect_velocity", {levels::advectVelocity, {{8, 8, 4}}, {{8, 4, 4}, {1, 1, 4}}}},
    {"correct_velocity",
     {levels::correctVelocity, {{16, 4, 4}, {1, 1, 1}, 1}, {{8, 8, 4}, {1, 1, 2}}}},
    {"force_velocity", {levels::forceVelocity, {{8, 8, 4}, {1, 1, 2}}}},
    {"advance_velocity", {nullptr, {{8, 8, 2}, {1, 1, 2}, 1}, {{8, 8, 4}, {1, 1, 2}}}},
    {"curl", {levels::findCurl, {{8, 8, 2}, {1, 1, 4}, 1}}},
    {"confine", {levels::confine, {{8, 8, 2}, {1, 1, 4}, 1}}},
    {"divergence", {levels::findDivergence, {{32, 8, 1}, {1, 1, 4}, 1}}},
    {"confine_diverge", {nullptr, {{38, 14, 1}}, {{38, 22, 1}}}},
    {"gradient", {levels::subtractGradient, {{16, 4, 4}, {1, 1, 4}}, {{8, 8, 4}, {1, 2, 1}}}},
    {"remove_mean", {levels::removeMean}},
    {"solve", {levels::solve}},
};

}  // namespace

Pass inLevels(Pass pass) {
  const auto found = levelForms.find(pass.name);
  if (found == levelForms.end()) return pass;
  const LevelForm& form = found->second;
  if (form.onCpu) pass.onCpu = {form.onCpu};
  if (pass.record) return pass;
  if (std::ranges::count(pass.errors, &error_of::filtering) > 0)
    pass.ties.push_back(Tie::levelBorder);
  if (pass.name == "gradient") pass.writes.emplace_back("kept_pressure");

  // In blocks a kernel has other shapes, and so another name in a profile.
  Kernel& kernel = pass.kernel;
  kernel.name += "_levels";
  kernel.fp32 = form.fp32;
  kernel.fp16 = form.fp16;
  kernel.space = partsOfAFlowBlock(Grid(FLOW_CELLS), severalCells, kernel.space.paths);
  kernel.hostPlansGroups = true;
  if (pass.name != "confine_diverge") return pass;
  // Without their borders, these tiles divide a block. Each marches through all its planes.
  kernel.space = {
      {{14, 14, 1}, {22, 14, 1}, {22, 22, 1}, {38, 14, 1}, {38, 22, 1}}, {{1, 1, 1}}, 2};
  kernel.coverage = [](const Tuning& tuning) {
    return confineCoverage(tuning) * Grid(1, 1, FLOW_CELLS);
  };
  pass.adjust = nullptr;
  return pass;
}

std::vector<std::pair<std::string, Pass>> levelPasses() {
  // The reference has no pads, and finds their values wherever it needs them.
  const auto padding = [](const char* name, const char* field) {
    return Pass{.name = name, .reads = {field}, .record = [=](World& world) { world.pad(field); }};
  };
  std::vector<std::pair<std::string, Pass>> passes{
      {"react_scalars",
       {.name = "choose_levels", .onCpu = {levels::chooseBlocks}, .record = chooseLevels}},
      {"choose_levels",
       {.name = "carry_pressure",
        .reads = {"velocity", "kept_pressure"},
        .writes = {"pressure"},
        .onCpu = {levels::carryPressure},
        .errors = {error_of::filtering},
        .kernel = {.name = "carry_pressure",
                   .fp32 = {{32, 4, 1}, {1, 2, 2}},
                   .space = partsOfAFlowBlock(Grid(FLOW_CELLS), severalCells),
                   .hostPlansGroups = true}}},
      {"predict_velocity", onlyIf(usesMacCormack, padding("pad_predicted", "predicted_velocity"))},
      {"divergence",
       {.name = "join_levels",
        .reads = {"velocity", "rhs"},
        .writes = {"rhs"},
        .onCpu = {levels::join},
        .record = joinLevels}},
      {"gradient",
       {.name = "coarsen_levels",
        .reads = {"velocity", "kept_pressure"},
        .writes = {"velocity", "kept_pressure"},
        .onCpu = {levels::coarsen},
        .errors = {error_of::meansOfMeans},
        .record = coarsenLevels}},
      {"coarsen_levels", padding("pad_velocity", "velocity")},
  };
  for (auto& [after, pass] : passes) pass = onlyIf(isAdaptive, pass);
  return passes;
}

}  // namespace pyro::explosion
