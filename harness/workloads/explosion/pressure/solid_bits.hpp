#pragma once

#include <vector>

#include "base/grid.hpp"

namespace pyro::explosion {

// The solid cells, a bit each, with every row padded to whole words.
struct SolidBits {
  Grid grid{0};
  std::vector<uint32_t> words;

  explicit SolidBits(Grid size) : grid(size), words(wordCount(size)) {}
  explicit SolidBits(const Mask& mask) : SolidBits(mask.grid) {
    forEachCell(grid,
                [&](Cell cell) { words[wordOf(cell)] |= (mask[cell] ? 1U : 0U) << cell.x % 32; });
  }

  static size_t wordCount(Grid size) { return cellCount({(size.x + 31) / 32, size.y, size.z}); }
  size_t wordOf(Cell cell) const {
    return static_cast<size_t>((int64_t{cell.z} * grid.y + cell.y) * ((grid.x + 31) / 32) +
                               cell.x / 32);
  }
  bool has(Cell cell) const { return (words[wordOf(cell)] >> cell.x % 32 & 1U) != 0; }
};

}  // namespace pyro::explosion
