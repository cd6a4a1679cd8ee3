// Conservative advection of the scalars: a sweep along each axis; see kernels/lib/carry.glsl.

#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

const Kernel weighScalars = Reduction::kernel("weigh_scalars");
const Kernel totalWeights = Reduction::kernel("total_weights");
const Kernel giveBackKernel{.name = "give_back", .fp32 = {{8, 8, 4}}, .space = {volumeGroups()}};

constexpr std::array sweepNames{"carry_x", "carry_y", "carry_z"};

// Gas crosses into the solids where they move, or are finer than the velocity's grid. What they
// gain or lose by that is given back to the fluid.
bool solidsTakeGas(const Setup& setup) {
  return setup.scene.obstaclesMove() || (hasObstacles(setup) && setup.settings.gridRatio() > 1);
}

void weigh(const World& world, bool isAfter) {
  const Reduction& weights = world.weights.value();
  kernels::StepParams params = world.stepParams(world.setup.grid);
  if (!isAfter) params.time -= static_cast<float>(world.setup.scene.dt);
  Launch dispatch{&weighScalars,
                  weights.work(),
                  {world.scene, {}, world.image("scalars"), weights.partials()},
                  params,
                  world.bytes("scalars")};
  world.bindSurroundings(dispatch);
  world.launch(dispatch);
  world.launch({&totalWeights,
                glm::ivec3(1),
                {weights.partials(), world.image("solid_contents")},
                glm::ivec2(weights.partialCount(), isAfter),
                weights.partials().bytes});
}

void giveBack(World& world) {
  weigh(world, true);
  world.launch({&giveBackKernel,
                world.setup.grid,
                {{}, {}, world.image("scalars"), world.weights.value().partials()},
                world.stepParams(world.setup.grid),
                2 * world.bytes("scalars")});
}

// A thread's cells lie in a row along the axis.
template <int Axis>
Pass sweepAlong(const char* name, const char* shader, glm::ivec3 group, int cells) {
  const auto row = [](int count) {
    glm::ivec3 shape(1);
    shape[Axis] = count;
    return shape;
  };
  return {.name = name,
          // Before the first sweep there is no gas, and the scalars stand in for it.
          .reads = {"face_velocity",
                    {"scalars", frame::Filter::nearest},
                    {Axis == 0 ? "scalars" : "gas", frame::Filter::nearest}},
          .writes = {"scalars", "gas"},
          .onCpu = {[](reference::State& state) { reference::carryAlong(state, Axis); }},
          .errors = {error_of::thinGas},
          .kernel = {.name = name,
                     .shader = shader,
                     .fp32 = {group, row(cells)},
                     .space = {volumeGroups(), {row(1), row(2), row(4), row(8)}},
                     .leanCells = Grid(1)},
          .adjust = [](const World& world, Launch& dispatch) {
            dispatch.constants =
                switchesAlong(Axis).with(CONSTANT_RATIO, world.setup.settings.gridRatio());
          }};
}

// The shared memory of one column of a strip; see kernels/conservative/carry_xy.comp.
int columnBytes(Grid grid) {
  constexpr int bytesOfACell = 20;
  return (grid.y + 1) * bytesOfACell;
}

// The tuning gives the most threads and the widest strip.
void planStrips(const World& world, Launch& dispatch) {
  const Grid grid = world.setup.grid;
  Tuning tuning = world.launch.tuningOf(*dispatch.kernel);
  while (tuning.cells.x * columnBytes(grid) > world.launch.limits().sharedBytes)
    tuning.cells.x /= 2;
  const int rowsOfATurn = groupsFor(grid.y, groupsFor(grid.y, tuning.group.x));
  tuning.group.x = groupsFor(rowsOfATurn, tuning.cells.x) * tuning.cells.x;
  dispatch.tuning = tuning;
  dispatch.work.y = 1;
  dispatch.constants.set(CONSTANT_CAPACITY, grid.y);
  dispatch.constants.set(CONSTANT_RATIO, world.setup.settings.gridRatio());
}

}  // namespace

std::vector<int> sweptAxes(const PlannedPass& planned) {
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (planned.does({sweepNames.at(static_cast<size_t>(axis))})) axes.push_back(axis);
  }
  return axes;
}

shader::Constants switchesAlong(int axis) {
  return shader::Constants().with(SWITCH_ALONG_Y, axis == 1).with(SWITCH_ALONG_Z, axis == 2);
}

std::vector<Pass> conservativePasses() {
  return {{.name = "stagger",
           .enabled = std::not_fn(isStaggered),
           .reads = {"velocity"},
           .writes = {"face_velocity"},
           .onCpu = {reference::stagger},
           .kernel = {.name = "stagger", .fp32 = {{8, 8, 4}, {1, 1, 2}}, .space = blockSpace()}},
          {.name = "weigh_solids",
           .enabled = solidsTakeGas,
           .reads = {"scalars"},
           .writes = {"solid_contents"},
           .onCpu = {reference::weighSolids},
           .record = [](World& world) { weigh(world, false); }},
          sweepAlong<0>(sweepNames[0], "carry", {8, 8, 2}, 1),
          sweepAlong<1>(sweepNames[1], "carry", {16, 8, 1}, 4),
          sweepAlong<2>(sweepNames[2], "carry", {8, 8, 2}, 4),
          {.name = "give_back",
           .enabled = solidsTakeGas,
           .reads = {"solid_contents"},
           .writes = {"scalars"},
           .onCpu = {reference::giveBack},
           .record = giveBack}};
}

Pass carryXy() {
  Pass pass = sweepAlong<0>("carry_xy", "carry_xy", {512, 1, 1}, 2);
  pass.replaces = {sweepNames[0], sweepNames[1]};
  // By the shared memory that every device has, so that a case has the same passes on all.
  pass.enabled = [](const Setup& setup) {
    return conserves(setup) && columnBytes(setup.grid) <= gpu::Limits().sharedBytes;
  };
  pass.kernel.space.groups = {{64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {512, 1, 1}};
  pass.kernel.leanCells = {2, 1, 1};
  pass.kernel.coverage = [](const Tuning& tuning) { return tuning.cells; };
  pass.kernel.hostPlansGroups = true;
  pass.adjust = planStrips;
  return pass;
}

Pass carryReact() {
  Pass pass = sweepAlong<2>("carry_react", "carry_react", {8, 8, 2}, 4);
  pass.replaces = {sweepNames[2], "react_scalars"};
  pass.enabled = [](const Setup& setup) { return conserves(setup) && !solidsTakeGas(setup); };
  pass.writes = {"scalars", "burn"};
  return pass;
}

}  // namespace pyro::explosion
