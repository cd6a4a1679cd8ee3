#include "explosion/pressure/regions.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "explosion/mesh/distance_field.hpp"

namespace pyro::explosion {
namespace {

const Kernel findRuns{.name = "find_runs"};
const Kernel joinRuns{.name = "join_runs"};
const Kernel listRegions{.name = "list_regions"};
const Kernel removeMean{.name = "remove_mean", .hostPlansGroups = true};
const Kernel subtractMeans{
    .name = "subtract_means", .fp32 = {{32, 4, 1}, {1, 1, 4}}, .hostPlansGroups = true};

}  // namespace

SolidsPlan SolidsPlan::of(const Scene& scene) {
  SolidsPlan plan{!scene.obstacles.empty(), scene.obstaclesMove()};
  for (const Obstacle& obstacle : scene.obstacles) {
    // A convex one splits a row once at most. A row between those of a mesh's field may graze the
    // parts on both sides of it.
    plan.runsInARow += obstacle.field ? 2 * obstacle.field->piecesInARow + 1 : 1;
  }
  return plan;
}

SolidsPlan SolidsPlan::of(const Mask& solid) {
  SolidsPlan plan{.present = true};
  int runs = 0;
  forEachCell(solid.grid, [&](Cell cell) {
    if (cell.x == 0) runs = 0;
    if (!solid[cell] && (cell.x == 0 || solid[neighbourAcross(cell, 0)]))
      plan.runsInARow = std::max(plan.runsInARow, ++runs);
  });
  return plan;
}

SealedRegions::SealedRegions(gpu::Arena& arena, Grid grid, Walls walls, const SolidsPlan& solids)
    : params_{grid, walls.faces, std::min(solids.runsInARow, (grid.x + 1) / 2)},
      solidsMove_(solids.move) {
  if (!solids.present && walls != Walls::all()) return;
  runs_ = arena.buffer(places() * sizeof(kernels::FluidRun));
  regions_ = arena.buffer((places() + 1) * sizeof(int));
}

void SealedRegions::find(const Launcher& launch, const frame::Buffer& solidWords) const {
  if (!runs_.resource) return;
  for (const Kernel* kernel : {&findRuns, &joinRuns, &listRegions}) {
    const uint64_t bytes = kernel == &findRuns
                               ? solidWords.bytes + runs_.bytes
                               : static_cast<uint64_t>(rows()) * sizeof(kernels::FluidRun);
    launch({kernel,
            {params_.size.y, params_.size.z, 1},
            {runs_, {}, solidWords, regions_},
            params_,
            bytes});
  }
}

std::vector<kernels::FluidRun> SealedRegions::downloadRuns(gpu::Stream& stream) const {
  if (!runs_.resource || gpu::download<int>(stream, regions_, 1).front() == 0) return {};
  return gpu::download<kernels::FluidRun>(stream, runs_, places());
}

void SealedRegions::survey(gpu::Stream& stream) {
  sealedCells_ = 0;
  for (const kernels::FluidRun& run : downloadRuns(stream)) {
    if (run.region != OPEN_AIR) sealedCells_ += static_cast<uint64_t>(run.cells);
  }
}

void SealedRegions::removeMeans(const Launcher& launch, const Array& values) const {
  if (sealedCells_ == 0 && !solidsMove_) return;
  // Enough to fill a large GPU, and few enough to end at once when nothing is sealed.
  constexpr int mostRowGroups = 2048;
  const int regionGroups = launch.prefersFewGroups() ? 2 : 128;
  const glm::ivec3 group = removeMean.fp32.group;
  const int rowGroups = std::min(groupsFor(rows(), group.y), mostRowGroups);
  const double sealedShare =
      static_cast<double>(sealedCells_) / static_cast<double>(cellCount(values.size()));
  const auto bytes = static_cast<uint64_t>(sealedShare * static_cast<double>(values.bytes()));
  const FlowLevels* levels = values.levels();
  kernels::RegionParams params = params_;
  for (const auto& [groups, traffic] :
       {std::pair(rowGroups, bytes), {regionGroups, 0}, {rowGroups, 2 * bytes}}) {
    Launch dispatch{
        &removeMean, {groups * group.x, 1, 1}, {runs_, {}, values, regions_}, params, traffic};
    if (levels && params.stage == 2) {
      dispatch.kernel = &subtractMeans;
      return levels->run(launch, dispatch, ALL_LEVELS, Grid(FLOW_CELLS));
    }
    if (levels) levels->bind(dispatch, levels->pool().table());
    launch(dispatch);
    ++params.stage;
  }
}

void SealedRegions::removeMeans(gpu::Stream& stream, Volume<double>& values) const {
  const std::vector<kernels::FluidRun> runs = downloadRuns(stream);
  std::unordered_map<int, std::vector<std::span<double>>> regions;
  for (size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].region == OPEN_AIR) continue;
    const int row = static_cast<int>(i) / params_.runsInARow;
    const Cell first(runs[i].first, row % params_.size.y, row / params_.size.y);
    regions[runs[i].region].emplace_back(&values[first], runs[i].cells);
  }
  for (const auto& [region, stretches] : regions) {
    // Relative to one of the values, so that a uniform source leaves exactly 0.
    const double pivot = stretches.front().front();
    double sum = 0;
    double cells = 0;
    for (const std::span<double> stretch : stretches) {
      for (const double value : stretch) sum += value - pivot;
      cells += static_cast<double>(stretch.size());
    }
    for (const std::span<double> stretch : stretches) {
      for (double& value : stretch) value = value - pivot - sum / cells;
    }
  }
}

}  // namespace pyro::explosion
