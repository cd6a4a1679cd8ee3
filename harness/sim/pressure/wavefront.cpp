#include "sim/pressure/wavefront.hpp"

#include <algorithm>
#include <limits>

namespace pyro::sim {
namespace {

int groupsFor(int work, int share) {
  return (work + share - 1) / share;
}

// Only a group's thread count matters, and cells.z is the most planes that it marches through.
gpu::Kernel waveKernel(std::string_view name, std::string_view shader, int sharedPlanes,
                       gpu::Tuning fp32, gpu::Tuning fp16) {
  return {
      .name = name,
      .shader = shader,
      .fp32 = fp32,
      .fp16 = fp16,
      .space = {{{32, 4, 1},
                 {32, 6, 1},
                 {32, 8, 1},
                 {32, 10, 1},
                 {32, 12, 1},
                 {32, 16, 1},
                 {32, 20, 1},
                 {32, 24, 1},
                 {32, 32, 1}},
                {{1, 1, 2}, {1, 1, 4}, {1, 1, 8}, {1, 1, 12}, {1, 1, 16}, {1, 1, 32}, {1, 1, 64}}},
      .sharedBytesPerThread = 16 * sharedPlanes,
      .coverage = [](const gpu::Tuning&) { return glm::ivec3(1); }};
}

// Coarse levels have too few cells to fill a GPU, and solids take more registers, so each has a
// tuning of its own.
struct WaveKernels {
  gpu::Kernel fine;
  gpu::Kernel amongSolids;
  gpu::Kernel coarse;
  int halo;
  // About how many of its threads fit the registers of one of a GPU's processors.
  int residentThreads;
};

constexpr gpu::Tuning withWarps(int warps) {
  return {{32, warps, 1}, {1, 1, 64}};
}

const WaveKernels plain{waveKernel("sweep", "sweep", 2, withWarps(24), withWarps(12)),
                        waveKernel("sweep_solids", "sweep", 2, withWarps(16), withWarps(16)),
                        waveKernel("sweep_coarse", "sweep", 2, withWarps(8), withWarps(8)), 2, 768};
const WaveKernels restricting{
    waveKernel("sweep_restrict", "sweep_restrict", 4, withWarps(16), withWarps(20)),
    waveKernel("sweep_restrict_solids", "sweep_restrict", 4, withWarps(16), withWarps(16)),
    waveKernel("sweep_restrict_coarse", "sweep_restrict", 4, withWarps(8), withWarps(8)), 3, 640};
const WaveKernels prolonging{
    waveKernel("prolong_sweep", "prolong_sweep", 2, withWarps(16), withWarps(16)),
    waveKernel("prolong_sweep_solids", "prolong_sweep", 2, withWarps(16), withWarps(16)),
    waveKernel("prolong_sweep_coarse", "prolong_sweep", 2, withWarps(4), withWarps(4)), 2, 512};

struct Tiling {
  int quads = 0;
  glm::ivec2 count{0};
};

// The fewest tiles that cover a plane. Whole rows are read best, so they get a head start.
Tiling tilingOf(const shader::Level& level, int threads, int halo) {
  constexpr double splitRowCost = 1.2;
  Tiling best;
  double lowestCost = std::numeric_limits<double>::infinity();
  for (int across = 1; across <= level.quadsPerRow; ++across) {
    const int quads = groupsFor(level.quadsPerRow, across);
    const int rows = shader::waveTile(level.quadsPerRow, quads, threads).y - 2 * halo;
    if (rows <= 0) continue;
    const glm::ivec2 count(across, groupsFor(level.size.y, rows));
    const double cost = count.x * count.y * (across > 1 ? splitRowCost : 1);
    if (cost >= lowestCost) continue;
    lowestCost = cost;
    best = {quads, count};
  }
  return best;
}

// Each march repeats some planes of the next, so marches are as long as keeps the device busy.
int planesOf(const Tiling& tiling, int depth, int busyGroups, int most) {
  const int marches = std::max(1, busyGroups / (tiling.count.x * tiling.count.y));
  return std::min(2 * groupsFor(depth, 2 * marches), most);
}

void march(const Launcher& launch, const WaveKernels& kernels, const Sweep& how, System& system,
           Array& spare, const Array& coarse, bool symmetric = false) {
  const gpu::Kernel& finest = system.domain->hasSolids() ? kernels.amongSolids : kernels.fine;
  const gpu::Kernel& kernel = system.depth == 0 ? finest : kernels.coarse;
  const gpu::Tuning tuning = launch.tuningOf(kernel);
  const shader::Level& level = system.level();
  const Tiling tiling = tilingOf(level, tuning.threads(), kernels.halo);
  const int busyGroups =
      launch.processors() * std::max(1, kernels.residentThreads / tuning.threads());
  const int planes = planesOf(tiling, level.size.z, busyGroups, tuning.cells.z);
  launch({&kernel,
          {tiling.count, groupsFor(level.size.z, planes)},
          {{}, system.domain->faces(), system.pressure, coarse, system.rhs, spare},
          shader::SolverParams{.level = level,
                               .omega = static_cast<float>(how.omega),
                               .colour = how.first,
                               .mode = how.fromZero ? FROM_ZERO : 0,
                               .planes = planes,
                               .tileQuads = tiling.quads},
          (how.fromZero ? 2 : 3) * system.bytes() + system.faceBytes() + coarse.bytes(),
          shortcutsFor(system, SolverImpl::tuned).with(SWITCH_SYMMETRIC, symmetric)});
  std::swap(system.pressure, spare);
}

}  // namespace

void sweep(const Launcher& launch, const Sweep& how, System& system, Array& spare) {
  march(launch, plain, how, system, spare, {});
}

void sweepAndRestrict(const Launcher& launch, const Sweep& how, System& fine, Array& spare,
                      const Array& coarseRhs) {
  march(launch, restricting, how, fine, spare, coarseRhs);
}

void prolongAndSweep(const Launcher& launch, const Sweep& how, System& fine, Array& spare,
                     const Array& correction, bool symmetric) {
  march(launch, prolonging, how, fine, spare, correction, symmetric);
}

}  // namespace pyro::sim
