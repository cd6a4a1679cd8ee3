#include "explosion/pressure/vcycle.hpp"

#include <algorithm>

#include "explosion/pressure/direct.hpp"

namespace pyro::explosion {
namespace {

const SolverKernel restrictCells({.name = "restrict_cells", .space = {volumeGroups()}});
const Kernel prolongCells{.name = "prolong_cells", .fp32 = {{8, 8, 8}}};
const Kernel coarseCycle{.name = "coarse_cycle",
                         .fp32 = {{8, 8, 8}},
                         .space = {{{8, 4, 4}, {8, 8, 4}, {8, 8, 8}, {8, 16, 8}}},
                         .hostPlansGroups = true};

// The cells that one group can hold, at two floats each: enough for 16^3 and below where allowed.
int groupCapacity(const gpu::Limits& limits) {
  return std::min(limits.sharedBytes / 8, 5120);
}

void label(const Launcher& launch, const System& system, std::string_view pass) {
  const int depth = static_cast<int>(system.depth);
  launch.stream().setLabel(stage::pressure, depth == 0 ? pass : "coarse_levels", depth);
}

}  // namespace

bool isDirectLevel(Grid size) {
  // Above this, a level's sweeps take less time than the transforms that they save.
  constexpr int bestSide = 128;
  return cellCount(size) <= cellCount(Grid(bestSide)) || size % 2 != Grid(0);
}

VCycle::VCycle(gpu::Arena& arena, const Domain& domain, const Settings& settings, size_t firstDepth)
    : settings_(settings), firstDepth_(firstDepth) {
  const std::vector<kernels::Level>& levels = domain.levels();
  for (size_t depth = firstDepth; depth < levels.size(); ++depth) {
    const Grid size = levels[depth].size;
    if (depth > firstDepth) {
      coarse_.push_back({&domain, depth, {arena, size, settings}, {arena, size, settings}});
      spares_.emplace_back(arena, levels[depth - 1].size, settings);
    }
    if (settings.cyclesEndDirectly() && depth > 0 && isDirectLevel(size)) {
      direct_ = makeDirect(arena, domain, settings, depth);
      break;
    }
  }
}

void VCycle::iterate(const Launcher& launch, System& system) {
  cycle(launch, system, false);
}

void VCycle::approximate(const Launcher& launch, System& system) {
  if (!tuned() || settings_.preSmooth == 0) system.pressure.clear(launch.stream());
  cycle(launch, system, true);
}

bool VCycle::fitsOneGroup(const Launcher& launch, const System& system) const {
  size_t cells = 0;
  const std::vector<kernels::Level>& levels = system.domain->levels();
  for (size_t depth = system.depth; depth < levels.size(); ++depth)
    cells += cellCount(levels[depth].size);
  return tuned() && cells <= static_cast<size_t>(groupCapacity(launch.limits()));
}

// A tuned sweep does not read a zero guess. The other kernels find it cleared.
void VCycle::cycle(const Launcher& launch, System& system, bool fromZero) {
  const bool isLast = indexOf(system) == coarse_.size();
  if (isLast && direct_) {
    label(launch, system, "coarse_levels");
    return direct_->iterate(launch, system);
  }
  if (!direct_ && fitsOneGroup(launch, system)) return finishInOneGroup(launch, system, fromZero);
  if (isLast) {
    for (Sweep how : {sweepOf(red), sweepOf(firstGoingUp())})
      smooth(launch, system, how, COARSEST_SWEEPS / 2);
    return;
  }
  System& coarse = descend(launch, system, fromZero);
  cycle(launch, coarse, true);
  ascend(launch, system, coarse);
}

void VCycle::smooth(const Launcher& launch, System& system, Sweep& how, int sweeps) {
  label(launch, system, "smooth");
  if (!tuned()) return relax(launch, system, SolverImpl::textbook, how.omega, how.first, sweeps);
  for (int i = 0; i < sweeps; ++i) {
    sweep(launch, how, system, spares_[indexOf(system)]);
    how.fromZero = false;
  }
}

System& VCycle::descend(const Launcher& launch, System& fine, bool fromZero) {
  System& coarse = coarse_[indexOf(fine)];
  Sweep how = sweepOf(red, fromZero);
  if (settings_.preSmooth == 0) how.omega = 0;
  if (fusesTransfers(launch) && !symmetric()) {
    smooth(launch, fine, how, settings_.preSmooth - 1);
    label(launch, fine, "smooth_restrict");
    sweepAndRestrict(launch, how, fine, spares_[indexOf(fine)], coarse.rhs);
  } else {
    smooth(launch, fine, how, settings_.preSmooth);
    restrictStored(launch, fine, coarse);
  }
  return coarse;
}

void VCycle::restrictStored(const Launcher& launch, const System& fine,
                            const System& coarse) const {
  label(launch, fine, "restrict");
  const Array& residual = spares_[indexOf(fine)];
  storeResidual(launch, fine, settings_.solverImpl, residual);
  launch({.kernel = restrictCells.forImpl(settings_.solverImpl),
          .work = coarse.level().size,
          .bindings = {{}, fine.domain->faces(), residual, coarse.rhs, coarse.pressure},
          .params = kernels::SolverParams{fine.level()},
          .bytes = fine.bytes() + 2 * coarse.bytes(),
          .constants = switchesFor(fine)});
}

void VCycle::ascend(const Launcher& launch, System& fine, const System& coarse) {
  Sweep how = sweepOf(firstGoingUp());
  if (settings_.postSmooth == 0) how.omega = 0;
  if (fusesTransfers(launch)) {
    label(launch, fine, "prolong_smooth");
    prolongAndSweep(launch, how, fine, spares_[indexOf(fine)], coarse.pressure, symmetric());
  } else {
    label(launch, fine, "prolong");
    launch({.kernel = &prolongCells,
            .work = fine.level().size,
            .bindings = {{}, fine.domain->faces(), fine.pressure, coarse.pressure},
            .params = kernels::SolverParams{fine.level()},
            .bytes = 2 * fine.bytes() + fine.faceBytes() + coarse.bytes(),
            .constants = switchesFor(fine)});
  }
  smooth(launch, fine, how, settings_.postSmooth - (fusesTransfers(launch) ? 1 : 0));
}

void VCycle::finishInOneGroup(const Launcher& launch, const System& system, bool fromZero) const {
  const std::vector<kernels::Level>& levels = system.domain->levels();
  // This kernel works on single cells, so its rows may have any even length.
  const bool regular = levels.back().lastWidth == glm::vec3(1);
  label(launch, system, "coarse_levels");
  launch({.kernel = &coarseCycle,
          .bindings = {{}, system.domain->faces(), system.pressure, system.rhs},
          .params = kernels::SolverParams{.level = system.level(),
                                          .omega = static_cast<float>(settings_.smootherOmega),
                                          .mode = fromZero ? FROM_ZERO : 0,
                                          .preSweeps = settings_.preSmooth,
                                          .postSweeps = settings_.postSmooth},
          .bytes = (fromZero ? 2 : 3) * system.bytes(),
          .constants = shader::Constants()
                           .with(SWITCH_REGULAR, regular)
                           .with(SWITCH_SYMMETRIC, symmetric())
                           .with(CONSTANT_CAPACITY, groupCapacity(launch.limits()))});
}

}  // namespace pyro::explosion
