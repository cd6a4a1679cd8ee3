#include "sim/pressure/domain.hpp"

#include <glm/common.hpp>

#include <algorithm>

#include "base/error.hpp"

namespace pyro::sim {
namespace {

const gpu::Kernel markFaces{.name = "mark_faces", .space = {gpu::volumeGroups()}};
const gpu::Kernel findStrays{.name = "find_strays", .space = {gpu::volumeGroups()}};
const gpu::Kernel coarsenFaces{.name = "coarsen_faces", .space = {gpu::volumeGroups()}};
const gpu::Kernel removeMean{.name = "remove_mean"};

uint64_t faceBytes(const shader::Level& level) {
  return static_cast<uint64_t>(shader::quadCount(level)) * 4;
}

}  // namespace

Domain::Domain(gpu::Arena& arena, Grid grid, Walls walls, bool solids, Solver solver)
    : levels_{shader::makeLevel(grid, glm::vec3(1), walls.faces, 0)},
      solids_(solids),
      withStrays_(solids && solver == Solver::mgpcg) {
  // Past this size the kernels' 32-bit indices would overflow; no device holds such a grid.
  const bool indexable = cellCount(grid) < (uint64_t{1} << 32U);
  uint64_t allFaceBytes = indexable ? faceBytes(levels_.front()) : cellCount(grid);
  while (indexable && !shader::isCoarsest(levels_.back())) {
    levels_.push_back(shader::coarser(levels_.back()));
    allFaceBytes += faceBytes(levels_.back());
  }
  solidWords_ = arena.buffer(solids ? SolidBits::wordCount(grid) * 4 : 0);
  faces_ = arena.buffer(solids ? allFaceBytes : 0);
  strays_ = arena.buffer(withStrays_ && levels_.size() > 1 ? faceBytes(levels_[1]) : 0);
}

void Domain::updateFaces(const Launcher& launch) const {
  const shader::Level& finest = levels_.front();
  launch({&markFaces,
          {finest.quadsPerRow, finest.size.y, finest.size.z},
          {solidWords_, faces_},
          shader::SolverParams{finest},
          solidWords_.bytes + faceBytes(finest)});
  for (size_t i = 1; i < levels_.size(); ++i) {
    const shader::Level& coarse = levels_[i];
    const auto derive = [&](const gpu::Kernel& kernel) {
      launch({&kernel,
              {2 * coarse.quadsPerRow, coarse.size.y, coarse.size.z},
              {faces_, strays_},
              shader::SolverParams{levels_[i - 1]},
              faceBytes(levels_[i - 1]) + faceBytes(coarse),
              gpu::Switches().with(SWITCH_SYMMETRIC, withStrays_)});
    };
    if (withStrays_) derive(findStrays);
    derive(coarsenFaces);
  }
}

void Domain::setSolids(const Launcher& launch, const SolidBits& solids) const {
  gpu::upload(launch.stream(), solidWords_, solids.words);
  updateFaces(launch);
}

SolidBits Domain::solids(gpu::Stream& stream) const {
  SolidBits bits(grid());
  if (solids_) bits.words = gpu::download<uint32_t>(stream, solidWords_, bits.words.size());
  return bits;
}

MeanRemover::MeanRemover(gpu::Arena& arena, const Domain& domain, size_t obstacles)
    : domain_(domain) {
  if (obstacles == 0 && domain.walls() != Walls::all()) return;
  const Grid grid = domain.grid();
  const size_t runsInARow = std::min(obstacles + 1, static_cast<size_t>(grid.x + 1) / 2);
  const size_t mostRuns = cellCount({1, grid.y, grid.z}) * runsInARow;
  runs_ = arena.buffer(mostRuns * sizeof(shader::RowRun));
  firstRuns_ = arena.buffer((mostRuns + 1) * sizeof(int));
  means_ = arena.buffer(mostRuns * sizeof(float));
}

void MeanRemover::findRegions(gpu::Stream& stream) {
  if (!runs_.resource) return;
  const SealedRegions regions = findSealedRegions(domain_.solids(stream), domain_.walls());
  if (regions.runs.size() * sizeof(shader::RowRun) > runs_.bytes) {
    throw DeviceError("the obstacles split the grid into more pieces than convex shapes can");
  }
  runCount_ = static_cast<int>(regions.runs.size());
  regionCount_ = static_cast<int>(regions.count());
  sealedCells_ = 0;
  for (const shader::RowRun& run : regions.runs) sealedCells_ += static_cast<uint64_t>(run.cells);
  if (runCount_ == 0) return;
  gpu::upload(stream, runs_, regions.runs);
  gpu::upload(stream, firstRuns_, regions.firstRuns);
}

void MeanRemover::apply(const Launcher& launch, const Array& rhs) const {
  struct RegionParams {
    Grid size;
    int stage;
    int runCount;
    int regionCount;
  };
  if (runCount_ == 0) return;
  const glm::ivec3 group = removeMean.fp32.group;
  const int runGroups = gpu::groupsFor(runCount_, group.y);
  const uint64_t bytes = rhs.bytes() / cellCount(rhs.size()) * sealedCells_;
  const std::array groups{runGroups, regionCount_, runGroups};
  const std::array<uint64_t, 3> traffic{bytes, 0, 2 * bytes};
  for (size_t stage = 0; stage < groups.size(); ++stage) {
    launch({&removeMean,
            {std::min(groups[stage], 16384) * group.x, 1, 1},
            {runs_, {}, rhs, firstRuns_, means_},
            RegionParams{domain_.grid(), static_cast<int>(stage), runCount_, regionCount_},
            traffic[stage]});
  }
}

}  // namespace pyro::sim
