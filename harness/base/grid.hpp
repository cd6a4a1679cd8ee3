#pragma once

#include <glm/vec3.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace pyro {

// Cells along x, y and z.
using Grid = glm::ivec3;
using Cell = glm::ivec3;

inline size_t cellCount(Grid grid) {
  return static_cast<size_t>(grid.x) * static_cast<size_t>(grid.y) * static_cast<size_t>(grid.z);
}

// That of a case whose workload has no grids. Its name is empty.
inline const Grid noGrid{0};

inline std::string gridName(Grid grid) {
  if (grid == noGrid) return "";
  return std::to_string(grid.x) + "x" + std::to_string(grid.y) + "x" + std::to_string(grid.z);
}

inline bool contains(Grid grid, Cell cell) {
  return cell.x >= 0 && cell.y >= 0 && cell.z >= 0 && cell.x < grid.x && cell.y < grid.y &&
         cell.z < grid.z;
}

// The six faces of a cell or the grid are numbered x-, x+, y-, y+, z-, z+.
inline constexpr int faceCount = 6;

inline Cell neighbourAcross(Cell cell, int face) {
  cell[face / 2] += face % 2 == 0 ? -1 : 1;
  return cell;
}

// The faces of the grid that are closed, a bit a face.
struct Walls {
  uint32_t faces = 0;

  static constexpr Walls none() { return {0}; }
  static constexpr Walls floor() { return {1U << 2U}; }
  static constexpr Walls all() { return {(1U << faceCount) - 1}; }
  bool has(int face) const { return (faces >> face & 1U) != 0; }
  bool operator==(const Walls&) const = default;
};

// With x varying fastest.
inline size_t indexIn(Grid grid, Cell cell) {
  return static_cast<size_t>((int64_t{cell.z} * grid.y + cell.y) * grid.x + cell.x);
}

// Visits cells in memory order.
template <class Visit>
void forEachCell(Grid grid, const Visit& visit) {
  for (int z = 0; z < grid.z; ++z) {
    for (int y = 0; y < grid.y; ++y) {
      for (int x = 0; x < grid.x; ++x) visit(Cell{x, y, z});
    }
  }
}

// A value a cell, on the host, with x varying fastest.
template <class T>
struct Volume {
  Grid grid{0};
  std::vector<T> values;

  Volume() = default;
  explicit Volume(Grid size, const T& fill = T{}) : grid(size), values(cellCount(size), fill) {}

  template <class Function>
  static Volume from(Grid size, const Function& valueAt) {
    Volume volume(size);
    forEachCell(size, [&](Cell cell) { volume[cell] = static_cast<T>(valueAt(cell)); });
    return volume;
  }

  template <class Other>
  Volume<Other> as() const {
    return Volume<Other>::from(grid, [&](Cell cell) { return (*this)[cell]; });
  }

  size_t indexOf(Cell cell) const { return indexIn(grid, cell); }
  T& operator[](Cell cell) { return values[indexOf(cell)]; }
  const T& operator[](Cell cell) const { return values[indexOf(cell)]; }
};

// Not zero in solid cells.
using Mask = Volume<uint8_t>;

}  // namespace pyro
