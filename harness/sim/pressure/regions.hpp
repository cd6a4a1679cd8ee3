#pragma once

#include <vector>

#include "base/grid.hpp"
#include "shared/params.h"

namespace pyro::sim {

// The solid cells, a bit each, with every row padded to whole words.
struct SolidBits {
  Grid grid{0};
  std::vector<uint32_t> words;

  explicit SolidBits(Grid size) : grid(size), words(wordCount(size)) {}
  explicit SolidBits(const Mask& mask);

  static size_t wordCount(Grid size) { return cellCount({(size.x + 31) / 32, size.y, size.z}); }
  size_t wordOf(Cell cell) const {
    return static_cast<size_t>((int64_t{cell.z} * grid.y + cell.y) * ((grid.x + 31) / 32) +
                               cell.x / 32);
  }
  bool has(Cell cell) const { return (words[wordOf(cell)] >> cell.x % 32 & 1U) != 0; }
};

// The regions of fluid that touch no open face. In each, the pressure equation has a solution only
// if the right-hand side sums to zero.
struct SealedRegions {
  std::vector<shader::RowRun> runs;  // region by region
  std::vector<int> firstRuns{0};     // of each region, and then the number of runs

  size_t count() const { return firstRuns.size() - 1; }
};

SealedRegions findSealedRegions(const SolidBits& solids, Walls walls);

void removeRegionMeans(Volume<double>& values, const SealedRegions& regions);

}  // namespace pyro::sim
