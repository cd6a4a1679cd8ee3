#include "explosion/pressure/wavefront.hpp"

#include <algorithm>
#include <limits>

#include "explosion/launch/marches.hpp"

namespace pyro::explosion {
namespace {

// A kernel with a border of `Halo` rows shares as many planes. sweep_restrict, whose border is 3,
// also shares the sums of single rows.
template <int Halo>
int waveSharedBytes(const Tuning& tuning) {
  const int rows = tuning.cells.y;
  const int sums = Halo == 3 ? 1 : 0;
  return 16 * (Halo * rows * (1 + tuning.path) + sums);
}

struct TileShape {
  int warps;
  int rows;  // of a thread
  int path;
  int mostPlanes = 256;

  Tuning tuning() const { return {{32, warps, 1}, {1, rows, mostPlanes}, path}; }
};

SearchSpace waveSpace() {
  SearchSpace space{.groups = {}, .cells = {}, .paths = 2};
  for (const int warps : {4, 8, 12, 16, 20, 24, 32}) space.groups.emplace_back(32, warps, 1);
  for (const int rows : {1, 2}) {
    for (const int planes : {12, 16, 32, 256}) space.cells.emplace_back(1, rows, planes);
  }
  return space;
}

// Small levels cannot fill a GPU, and solids slow only some groups, which short marches even out.
// So each has a tuning of its own.
struct WaveKernels {
  int halo;
  Kernel fine;
  Kernel amongSolids;
  Kernel coarse;

  const Kernel& choose(const System& system) const {
    if (system.depth > 0 && cellCount(system.rhs.size()) < cellCount(Grid(192))) return coarse;
    return system.domain->hasSolids() ? amongSolids : fine;
  }
};

struct Defaults {
  std::string name;
  TileShape fp32;
  TileShape fp16;
};

// All three run the shader that `fine` is named after.
template <int Halo>
WaveKernels waveKernels(const Defaults& fine, const Defaults& amongSolids, const Defaults& coarse) {
  const auto kernel = [&](const Defaults& defaults) {
    return Kernel{.name = defaults.name,
                  .shader = fine.name,
                  .fp32 = defaults.fp32.tuning(),
                  .fp16 = defaults.fp16.tuning(),
                  .space = waveSpace(),
                  .leanCells = {1, 1, 256},
                  .sharedBytesPerThread = waveSharedBytes<Halo>,
                  .coverage = [](const Tuning&) { return glm::ivec3(1); },
                  .hostPlansGroups = true};
  };
  return {Halo, kernel(fine), kernel(amongSolids), kernel(coarse)};
}

const WaveKernels plain = waveKernels<2>({"sweep", {20, 1, 1}, {16, 2, 0}},
                                         {"sweep_solids", {16, 1, 1, 16}, {8, 2, 0, 32}},
                                         {"sweep_coarse", {8, 1, 1}, {8, 1, 1}});
const WaveKernels restricting =
    waveKernels<3>({"sweep_restrict", {12, 2, 0}, {12, 2, 0}},
                   {"sweep_restrict_solids", {16, 1, 0, 16}, {12, 2, 0, 12}},
                   {"sweep_restrict_coarse", {8, 1, 0}, {8, 1, 0}});
const WaveKernels prolonging =
    waveKernels<2>({"prolong_sweep", {16, 1, 1}, {16, 1, 1}},
                   {"prolong_sweep_solids", {16, 1, 1, 16}, {16, 1, 1, 16}},
                   {"prolong_sweep_coarse", {8, 1, 1}, {8, 1, 1}});

struct Tiling {
  int quads = 0;
  glm::ivec2 count{0};
  Marches marches;
};

// The one that ends soonest. Whole rows are read best, so they get a head start. Others are split
// into whole memory sectors, so that no two groups write to the same if the rows are whole too.
Tiling tilingOf(const kernels::Level& level, const Tuning& tuning, int halo, int processors) {
  constexpr double splitRowCost = 1.05;
  constexpr int sectorQuads = 4;
  const int rows = tuning.cells.y;
  Tiling best;
  double lowestCost = std::numeric_limits<double>::infinity();
  for (int sectors = 1; sectors <= groupsFor(level.quadsPerRow, sectorQuads); ++sectors) {
    const int quads = std::min(sectors * sectorQuads, level.quadsPerRow);
    const int bands = kernels::waveTile(level.quadsPerRow, quads, tuning.threads(), rows).y -
                      2 * kernels::haloBands(halo, rows);
    if (bands <= 0) continue;
    const glm::ivec2 count(groupsFor(level.quadsPerRow, quads),
                           groupsFor(level.size.y, rows * bands));
    const Marches marches = planMarches({.tiles = count.x * count.y,
                                         .depth = level.size.z,
                                         .repeatedPlanes = 2 * halo,
                                         .mostPlanes = tuning.cells.z},
                                        processors);
    const double cost = marches.steps * (count.x > 1 ? splitRowCost : 1);
    if (cost > lowestCost) continue;
    lowestCost = cost;
    best = {quads, count, marches};
  }
  return best;
}

void march(const Launcher& launch, const WaveKernels& kernels, const Sweep& how, System& system,
           Array& spare, const Array& coarse, bool symmetric = false) {
  const Kernel& kernel = kernels.choose(system);
  const kernels::Level& level = system.level();
  const Tiling tiling = tilingOf(level, launch.tuningOf(kernel), kernels.halo, launch.processors());
  launch(
      {&kernel,
       {tiling.count, tiling.marches.count},
       {{}, system.domain->faces(), system.pressure, coarse, system.rhs, spare},
       kernels::SolverParams{.level = level,
                             .omega = static_cast<float>(how.omega),
                             .mode = how.fromZero ? FROM_ZERO : 0,
                             .planes = kernels::planesOfMarch(level.size.z, tiling.marches.count),
                             .tileQuads = tiling.quads},
       (how.fromZero ? 2 : 3) * system.bytes() + system.faceBytes() + coarse.bytes(),
       shortcutsFor(system, SolverImpl::tuned)
           .with(SWITCH_SYMMETRIC, symmetric)
           .with(SWITCH_BLACK_FIRST, how.first == black)});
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

}  // namespace pyro::explosion
