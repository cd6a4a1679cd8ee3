#pragma once

#include <algorithm>

#include "base/grid.hpp"
#include "shared/levels.h"

namespace pyro::explosion {

// The sizes of the levels of an adaptive velocity; see kernels/shared/levels.h.
class LevelShape {
 public:
  // Every level but the last has even sides, so that all cells are cubes.
  explicit LevelShape(Grid finest) : finest_(finest) {
    // The whole of a level this small takes less time than one more level would.
    constexpr int smallSide = 64;
    for (Grid size = finest; count_ < MAX_LEVELS && size % 2 == Grid(0); size /= 2, ++count_) {
      if (std::min({size.x, size.y, size.z}) < 4) break;
      if (count_ > 1 && std::max({size.x, size.y, size.z}) <= smallSide) break;
    }
  }

  int count() const { return count_; }
  int last() const { return count_ - 1; }
  Grid sizeOf(int level) const { return finest_ >> level; }
  Grid blocksOf(int level) const { return (sizeOf(level) + FLOW_CELLS - 1) / FLOW_CELLS; }

  // The table has room for the blocks of level 0 on every level.
  Grid table() const { return blocksOf(0) * Grid(1, 1, count_); }
  Cell inTable(int level, Cell block) const { return block + Cell(0, 0, level * blocksOf(0).z); }

  // On the host, a field is a stack: one volume, in which the levels follow one another along z.
  // It holds 0 wherever a level has no block.
  Grid stack() const { return {finest_.x, finest_.y, inStack(count_, Cell(0)).z}; }
  Cell inStack(int level, Cell cell) const {
    for (int finer = 0; finer < level; ++finer) cell.z += sizeOf(finer).z;
    return cell;
  }

  // `blocks` has the table's size, and is not zero for the active ones.
  template <class T>
  bool holds(const Volume<T>& blocks, int level, Cell cell) const {
    return blocks[inTable(level, cell / FLOW_CELLS)] != 0;
  }
  template <class T, class Visit>
  void forEachStoredCell(const Volume<T>& blocks, const Visit& visit) const {
    for (int level = 0; level < count_; ++level) {
      forEachCell(sizeOf(level), [&](Cell cell) {
        if (holds(blocks, level, cell)) visit(level, cell);
      });
    }
  }

 private:
  Grid finest_;
  int count_ = 1;
};

}  // namespace pyro::explosion
