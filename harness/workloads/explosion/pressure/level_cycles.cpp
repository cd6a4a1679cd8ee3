// A V-cycle over the levels of an adaptive velocity. Each level is smoothed only in its blocks, and
// the last one is handed to the dense cycle. A coarse cell under a finer level takes that level's
// residual, and every other cell keeps its own, so one correction serves the whole box.

#include "explosion/pressure/vcycle.hpp"

namespace pyro::explosion {
namespace {

constexpr Grid runsOfABlock(FLOW_CELLS / 8, FLOW_CELLS, FLOW_CELLS);

Kernel runsKernel(const char* name, const char* shader, Tuning tuning,
                  std::vector<glm::ivec3> cells = {{1, 1, 1}}) {
  return {.name = name,
          .shader = shader,
          .fp32 = tuning,
          .space = partsOfAFlowBlock(runsOfABlock, std::move(cells)),
          .hostPlansGroups = true};
}

const std::vector<glm::ivec3> severalRuns{{1, 1, 1}, {1, 1, 2}, {1, 2, 1}, {1, 2, 2}, {1, 1, 4}};
const Kernel levelResidual = runsKernel("residual_levels", "residual", {{4, 8, 4}});
const Kernel smoothLevel =
    runsKernel("smooth_level", "smooth", {{4, 8, 8}, {1, 2, 1}}, severalRuns);
const Kernel restrictLevel = runsKernel("restrict_level", "restrict_level", {{4, 8, 4}});
const Kernel prolongLevel =
    runsKernel("prolong_level", "prolong_level", {{4, 8, 4}, {1, 1, 2}}, severalRuns);
const Kernel addCorrection =
    runsKernel("add_correction", "add_correction", {{4, 16, 2}, {1, 1, 2}}, severalRuns);
const Kernel copyLastLevel{.name = "copy_last_level", .fp32 = {{4, 8, 4}}, .hostPlansGroups = true};

// How a kernel goes through a block.
struct Walk {
  int colour = red;  // For copy_last_level, 1 copies back from the dense array.
  bool backwards = false;
  Grid places = runsOfABlock;
};

class LevelCycles : public Method {
 public:
  LevelCycles(gpu::Arena& arena, const Domain& domain, const FlowLevels& levels,
              const Settings& settings)
      : settings_(settings),
        domain_(domain),
        levels_(levels),
        residual_(arena, levels, settings),
        correction_(arena, levels, settings),
        last_{&domain,
              static_cast<size_t>(levels.shape().last()),
              {arena, levels.shape().sizeOf(levels.shape().last()), settings},
              {arena, levels.shape().sizeOf(levels.shape().last()), settings}},
        lastCycle_(arena, domain, settings, last_.depth) {}

  void makeRoom(gpu::Arena& arena) override {
    residual_.makeRoom(arena);
    correction_.makeRoom(arena);
  }

  void iterate(const Launcher& launch, System& system) override {
    const int last = levels_.shape().last();
    launch.stream().setLabel(stage::pressure, "residual");
    correction_.clear(launch.stream());
    run(launch, levelResidual, ALL_LEVELS, {system.pressure, system.rhs, residual_}, 3);
    for (int level = 0; level < last; ++level) {
      smooth(launch, level, settings_.preSmooth);
      label(launch, level, "restrict");
      run(launch, restrictLevel, level, {correction_, residual_}, 2.125,
          {.places = runsOfABlock / Grid(1, 2, 2)});
    }
    solveLastLevel(launch);
    for (int level = last - 1; level >= 0; --level) {
      label(launch, level, "prolong");
      run(launch, prolongLevel, level, {correction_}, 2.125);
      smooth(launch, level, settings_.postSmooth);
    }
    launch.stream().setLabel(stage::pressure, addCorrection.name);
    run(launch, addCorrection, ALL_LEVELS, {system.pressure, correction_}, 3);
  }

 private:
  static void label(const Launcher& launch, int level, std::string_view pass) {
    launch.stream().setLabel(stage::pressure, level == 0 ? pass : "coarse_levels", level);
  }

  void smooth(const Launcher& launch, int level, int sweeps) const {
    label(launch, level, "smooth");
    for (int i = 0; i < 2 * sweeps; ++i)
      run(launch, smoothLevel, level, {correction_, residual_}, 2,
          {.colour = i % 2, .backwards = i % 2 == red});
  }

  void solveLastLevel(const Launcher& launch) {
    const int last = levels_.shape().last();
    label(launch, last, "");
    run(launch, copyLastLevel, last, {residual_, last_.rhs}, 2);
    lastCycle_.approximate(launch.forDenseVelocity(), last_);
    label(launch, last, "");
    run(launch, copyLastLevel, last, {correction_, last_.pressure}, 2, {.colour = 1});
  }

  // `traffic` counts the times that the kernel moves the range's cells of one array.
  void run(const Launcher& launch, const Kernel& kernel, int range,
           const std::vector<frame::Binding>& arrays, double traffic, const Walk& walk = {}) const {
    const LevelShape& shape = levels_.shape();
    // Where the last level has regular sides, so have all the others.
    const bool regular = hasRegularSides(shape.sizeOf(std::min(range, shape.last())));
    Launch dispatch{
        .kernel = &kernel,
        .bindings = {{}, domain_.faces()},
        .params = kernels::SolverParams{.level = domain_.levels().front(),
                                        .omega = static_cast<float>(settings_.smootherOmega),
                                        .colour = walk.colour,
                                        .backwards = walk.backwards,
                                        .mode = range},
        .bytes = static_cast<uint64_t>(traffic * static_cast<double>(residual_.bytesOf(range))),
        .constants = shader::Constants().with(SWITCH_REGULAR, regular)};
    uint32_t binding = 2;
    for (const frame::Binding& array : arrays) dispatch.bindings[binding++] = array;
    levels_.run(launch, std::move(dispatch), range, walk.places);
  }

  Settings settings_;
  const Domain& domain_;
  const FlowLevels& levels_;
  Array residual_;
  Array correction_;
  System last_;
  VCycle lastCycle_;
};

}  // namespace

std::unique_ptr<Method> makeLevelCycles(gpu::Arena& arena, const Domain& domain,
                                        const FlowLevels& levels, const Settings& settings) {
  return std::make_unique<LevelCycles>(arena, domain, levels, settings);
}

}  // namespace pyro::explosion
