#include "sim/pressure/vcycle.hpp"

#include <algorithm>

namespace pyro::sim {
namespace {

// The four rows of a coarse cell must be in one group.
gpu::SearchSpace restrictSpace() {
  std::vector<glm::ivec3> groups = packedGroups();
  std::erase_if(groups, [](glm::ivec3 group) { return group.z == 1; });
  return {groups};
}

gpu::SearchSpace prolongSpace() {
  return {packedGroups(), {{1, 1, 1}, {1, 2, 1}, {1, 2, 2}}};
}

const gpu::Kernel restrictFine{
    .name = "restrict", .fp32 = {{32, 2, 2}}, .space = restrictSpace(), .sharedBytesPerThread = 16};
const gpu::Kernel restrictCoarse{.name = "restrict_coarse",
                                 .shader = "restrict",
                                 .fp32 = {{8, 4, 4}},
                                 .space = restrictSpace(),
                                 .sharedBytesPerThread = 16};
const gpu::Kernel prolongFine{.name = "prolong", .fp32 = {{32, 4, 1}}, .space = prolongSpace()};
const gpu::Kernel prolongCoarse{
    .name = "prolong_coarse", .shader = "prolong", .fp32 = {{8, 4, 4}}, .space = prolongSpace()};
const SolverKernel restrictCells({.name = "restrict_cells", .space = {gpu::volumeGroups()}});
const gpu::Kernel prolongCells{.name = "prolong_cells", .fp32 = {{8, 8, 8}}};
const gpu::Kernel coarseCycle{.name = "coarse_cycle",
                              .fp32 = {{8, 8, 8}},
                              .space = {{{8, 4, 4}, {8, 8, 4}, {8, 8, 8}, {8, 16, 8}}}};

// The cells that one group can hold, at two floats each: enough for 16^3 and below where allowed.
int groupCapacity(const gpu::Limits& limits) {
  return std::min(limits.sharedBytes / 8, 5120);
}

void label(const Launcher& launch, const System& system, std::string_view pass) {
  const int depth = static_cast<int>(system.depth);
  launch.stream().setLabel({stage::pressure, depth == 0 ? pass : "coarse_levels", depth});
}

}  // namespace

VCycle::VCycle(gpu::Arena& arena, const Domain& domain, const Settings& settings)
    : settings_(settings) {
  const std::vector<shader::Level>& levels = domain.levels();
  for (size_t depth = 1; depth < levels.size(); ++depth) {
    const Grid size = levels[depth].size;
    coarse_.push_back({&domain, depth, {arena, size, settings}, {arena, size, settings}});
    if (storesResiduals()) residuals_.emplace_back(arena, levels[depth - 1].size, settings);
  }
}

void VCycle::iterate(const Launcher& launch, System& system) {
  cycle(launch, system, false);
}

bool VCycle::fitsOneGroup(const Launcher& launch, const System& system) const {
  size_t cells = 0;
  const std::vector<shader::Level>& levels = system.domain->levels();
  for (size_t depth = system.depth; depth < levels.size(); ++depth)
    cells += cellCount(levels[depth].size);
  return tuned() && cells <= static_cast<size_t>(groupCapacity(launch.limits()));
}

void VCycle::cycle(const Launcher& launch, const System& system, bool redIsDone) const {
  const auto smooth = [&](Colour first, int halfSweeps) {
    label(launch, system, "smooth");
    relax(launch, system, settings_.solverImpl, settings_.smootherOmega, first, halfSweeps);
  };
  const Colour firstGoingUp = symmetric() ? black : red;
  if (fitsOneGroup(launch, system)) return finishInOneGroup(launch, system);
  if (system.depth == coarse_.size()) {
    smooth(red, COARSEST_SWEEPS);
    smooth(firstGoingUp, COARSEST_SWEEPS);
    return;
  }
  const System& coarse = coarse_[system.depth];
  const bool relaxRed =
      !storesResiduals() && settings_.preSmooth > 0 && !fitsOneGroup(launch, coarse);
  smooth(redIsDone ? black : red, 2 * settings_.preSmooth - (redIsDone ? 1 : 0));
  descend(launch, system, coarse, relaxRed);
  cycle(launch, coarse, relaxRed);
  ascend(launch, system, coarse);
  smooth(firstGoingUp, 2 * settings_.postSmooth);
}

void VCycle::descend(const Launcher& launch, const System& fine, const System& coarse,
                     bool relaxRed) const {
  label(launch, fine, "restrict");
  const gpu::Buffer& faces = fine.domain->faces();
  if (storesResiduals()) {
    const Array& residual = residuals_[fine.depth];
    storeResidual(launch, fine, settings_.solverImpl, residual);
    launch({.kernel = restrictCells.forImpl(settings_.solverImpl),
            .work = coarse.level().size,
            .bindings = {{}, faces, residual, coarse.rhs, coarse.pressure},
            .params = shader::SolverParams{fine.level()},
            .bytes = fine.bytes() + 2 * coarse.bytes(),
            .switches = switchesFor(fine)});
    return;
  }
  const shader::SolverParams params{
      .level = fine.level(),
      .omega = relaxRed ? static_cast<float>(settings_.smootherOmega) : 0,
      .backwards = 1};
  launch({fine.depth == 0 ? &restrictFine : &restrictCoarse,
          fine.rhs.runExtent(),
          {{}, faces, fine.pressure, fine.rhs, coarse.rhs, coarse.pressure},
          params,
          2 * fine.bytes() + fine.faceBytes() + 2 * coarse.bytes(),
          switchesFor(fine)});
}

void VCycle::ascend(const Launcher& launch, const System& fine, const System& coarse) const {
  label(launch, fine, "prolong");
  const gpu::Kernel* tunedKernel = fine.depth == 0 ? &prolongFine : &prolongCoarse;
  launch({.kernel = tuned() ? tunedKernel : &prolongCells,
          .work = fine.rhs.runExtent(),
          .bindings = {{}, fine.domain->faces(), fine.pressure, coarse.pressure},
          .params = shader::SolverParams{fine.level()},
          .bytes = 2 * fine.bytes() + fine.faceBytes() + coarse.bytes(),
          .switches = switchesFor(fine)});
}

void VCycle::finishInOneGroup(const Launcher& launch, const System& system) const {
  const std::vector<shader::Level>& levels = system.domain->levels();
  // This kernel works on single cells, so its rows may have any even length.
  const bool regular = levels.back().lastWidth == glm::vec3(1);
  label(launch, system, "coarse_levels");
  launch({.kernel = &coarseCycle,
          .bindings = {{}, system.domain->faces(), system.pressure, system.rhs},
          .params = shader::SolverParams{.level = system.level(),
                                         .omega = static_cast<float>(settings_.smootherOmega),
                                         .preSweeps = settings_.preSmooth,
                                         .postSweeps = settings_.postSmooth},
          .bytes = 3 * system.bytes(),
          .switches =
              gpu::Switches().with(SWITCH_REGULAR, regular).with(SWITCH_SYMMETRIC, symmetric()),
          .capacity = groupCapacity(launch.limits())});
}

}  // namespace pyro::sim
