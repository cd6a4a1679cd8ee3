// The direct solve, by dense products with the eigenvectors of each axis.

#include <cmath>
#include <numbers>

#include "explosion/reference/poisson.hpp"

namespace pyro::explosion::reference {
namespace {

// A mode is level at a wall, and 0 at an open face.
class Modes {
 public:
  Modes(Grid grid, Walls walls, int axis) : axis_(axis), values_({grid[axis], grid[axis], 1}) {
    const int cells = grid[axis];
    const int openEnds = int{!walls.has(2 * axis)} + int{!walls.has(2 * axis + 1)};
    for (int mode = 0; mode < cells; ++mode) {
      const double wave = std::numbers::pi * (mode + openEnds / 2.0) / cells;
      eigenvalues_.push_back(2 * std::cos(wave) - 2);
      const auto valueAt = [&](int cell) {
        return walls.has(2 * axis) ? std::cos(wave * (cell + 0.5)) : std::sin(wave * (cell + 0.5));
      };
      double squares = 0;
      for (int cell = 0; cell < cells; ++cell) squares += valueAt(cell) * valueAt(cell);
      for (int cell = 0; cell < cells; ++cell)
        values_[{cell, mode, 0}] = valueAt(cell) / std::sqrt(squares);
    }
  }

  double eigenvalue(Cell mode) const { return eigenvalues_[static_cast<size_t>(mode[axis_])]; }

  Scalar transformed(const Scalar& values, bool toModes) const {
    return Scalar::from(values.grid, [&](Cell cell) {
      const int own = cell[axis_];
      double sum = 0;
      for (int other = 0; other < values.grid[axis_]; ++other) {
        cell[axis_] = other;
        sum += values[cell] * values_[toModes ? Cell(other, own, 0) : Cell(own, other, 0)];
      }
      return sum;
    });
  }

 private:
  int axis_;
  Scalar values_;  // by cell and mode
  std::vector<double> eigenvalues_;
};

}  // namespace

Scalar solveEmptyBox(Scalar rhs, Walls walls) {
  const std::array axes{Modes(rhs.grid, walls, 0), Modes(rhs.grid, walls, 1),
                        Modes(rhs.grid, walls, 2)};
  for (const Modes& axis : axes) rhs = axis.transformed(rhs, true);
  forEachCell(rhs.grid, [&](Cell mode) {
    double eigenvalue = 0;
    for (const Modes& axis : axes) eigenvalue += axis.eigenvalue(mode);
    rhs[mode] = eigenvalue == 0 ? 0 : rhs[mode] / eigenvalue;
  });
  for (const Modes& axis : axes) rhs = axis.transformed(rhs, false);
  return rhs;
}

}  // namespace pyro::explosion::reference
