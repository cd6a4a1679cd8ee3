#include "sim/pressure/regions.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace pyro::sim {
namespace {

using shader::RowRun;

// The first x at or after the cell's whose bit is `solid`, or the row's length.
int nextAlongRow(const SolidBits& solids, Cell cell, bool solid) {
  while (cell.x < solids.grid.x) {
    const uint32_t word = solids.words[solids.wordOf(cell)];
    const uint32_t wanted = (solid ? word : ~word) >> cell.x % 32;
    if (wanted != 0) return std::min(cell.x + std::countr_zero(wanted), solids.grid.x);
    cell.x += 32 - cell.x % 32;
  }
  return solids.grid.x;
}

// Union-find over runs. Each set is named by its first member, and set 0 is the open air.
class Sets {
 public:
  size_t add() { return parents_.emplace_back(parents_.size()); }

  size_t find(size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(size_t a, size_t b) {
    const size_t first = find(a);
    const size_t second = find(b);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  std::vector<size_t> parents_{0};
};

bool touchesOpenFace(const RowRun& run, Grid grid, Walls walls) {
  const Cell last = run.start + Cell(run.cells - 1, 0, 0);
  for (int face = 0; face < faceCount; ++face) {
    const Cell beyond = neighbourAcross(face % 2 == 0 ? run.start : last, face);
    if (!walls.has(face) && !contains(grid, beyond)) return true;
  }
  return false;
}

}  // namespace

SolidBits::SolidBits(const Mask& mask) : SolidBits(mask.grid) {
  forEachCell(grid,
              [&](Cell cell) { words[wordOf(cell)] |= (mask[cell] ? 1U : 0U) << cell.x % 32; });
}

SealedRegions findSealedRegions(const SolidBits& solids, Walls walls) {
  const Grid grid = solids.grid;
  std::vector<RowRun> runs(1);  // run 0 stands for the open air
  std::vector<size_t> rowStarts;
  Sets sets;
  const auto joinWithRow = [&](size_t run, size_t row) {
    const RowRun& own = runs[run];
    for (size_t other = rowStarts[row]; other < rowStarts[row + 1]; ++other) {
      if (runs[other].start.x >= own.start.x + own.cells) break;
      if (runs[other].start.x + runs[other].cells > own.start.x) sets.join(run, other);
    }
  };
  forEachCell({1, grid.y, grid.z}, [&](Cell cell) {
    const size_t row = rowStarts.size();
    rowStarts.push_back(runs.size());
    while ((cell.x = nextAlongRow(solids, cell, false)) < grid.x) {
      const int end = nextAlongRow(solids, cell, true);
      runs.push_back({cell, end - cell.x});
      const size_t run = sets.add();
      if (touchesOpenFace(runs[run], grid, walls)) sets.join(run, 0);
      if (cell.y > 0) joinWithRow(run, row - 1);
      if (cell.z > 0) joinWithRow(run, row - static_cast<size_t>(grid.y));
      cell.x = end;
    }
  });

  std::vector<std::pair<size_t, size_t>> sealed;
  for (size_t run = 1; run < runs.size(); ++run) {
    if (sets.find(run) != 0) sealed.emplace_back(sets.find(run), run);
  }
  std::ranges::sort(sealed);
  SealedRegions regions;
  for (size_t i = 0; i < sealed.size(); ++i) {
    regions.runs.push_back(runs[sealed[i].second]);
    const bool last = i + 1 == sealed.size() || sealed[i + 1].first != sealed[i].first;
    if (last) regions.firstRuns.push_back(static_cast<int>(i + 1));
  }
  return regions;
}

void removeRegionMeans(Volume<double>& values, const SealedRegions& regions) {
  for (size_t region = 0; region < regions.count(); ++region) {
    const std::span runs(regions.runs.begin() + regions.firstRuns[region],
                         regions.runs.begin() + regions.firstRuns[region + 1]);
    const auto forEachValue = [&](const auto& visit) {
      for (const RowRun& run : runs) std::for_each_n(&values[run.start], run.cells, visit);
    };
    // Relative to one of the values, so that a uniform source leaves exactly 0.
    const double pivot = values[runs.front().start];
    double sum = 0;
    double cells = 0;
    forEachValue([&](double value) {
      sum += value - pivot;
      ++cells;
    });
    forEachValue([&](double& value) { value = value - pivot - sum / cells; });
  }
}

}  // namespace pyro::sim
