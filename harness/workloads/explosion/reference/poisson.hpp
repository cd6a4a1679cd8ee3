#pragma once

// The pressure equation and its solvers in FP64, written to be read.

#include <glm/vec3.hpp>

#include <array>
#include <optional>

#include "base/grid.hpp"
#include "explosion/scene/settings.hpp"

namespace pyro::explosion::reference {

using Scalar = Volume<double>;

// The equation on one grid, in finite-volume form: in each cell, the sum over its faces of
// area * (neighbour - p) / distance equals volume * rhs. On the finest grid all of those are 1.
class Poisson {
 public:
  // `hasSolids` says that the scene has obstacles, even if none is in the grid just now.
  Poisson(const Mask& solid, Walls walls, bool hasSolids);

  Grid grid() const { return blocked_.grid; }
  bool isCoarsest() const;
  // Every axis halved, rounding up. Its unit of length is twice this one's. With
  // `connected`, a coarse cell stands only for the largest connected group of its children.
  Poisson coarser(bool connected) const;

  Scalar apply(const Scalar& pressure) const;
  Scalar residual(const Scalar& pressure, const Scalar& rhs) const;

  void jacobi(Scalar& pressure, const Scalar& rhs) const;
  // Red is 0.
  void relaxColour(Scalar& pressure, const Scalar& rhs, int colour, double omega) const;

  // `facesOnly` interpolates from the parent and its face neighbours, and not trilinearly.
  Scalar prolong(const Poisson& coarse, const Scalar& correction, bool facesOnly) const;
  Scalar restrictTo(const Poisson& coarse, const Scalar& residual, bool transposed) const;

  void vCycle(Scalar& pressure, const Scalar& rhs, const Settings& settings) const;
  // `iterations` sweeps or cycles of the solver that the settings name.
  void solve(Scalar& pressure, const Scalar& rhs, const Settings& settings, int iterations) const;

 private:
  struct Balance {
    double laplacian = 0;
    double diagonal = 0;
  };
  struct Share {
    Cell cell;
    double weight;
  };

  Poisson() = default;
  double width(int axis, int index) const;
  double centre(int axis, int index) const;
  double volume(Cell cell) const;
  bool isBlocked(Cell cell, int face) const { return blocked_[cell][static_cast<size_t>(face)]; }
  std::vector<Cell> siblingsConnectedWith(Cell cell) const;
  Mask strays() const;
  Balance balance(const Scalar& pressure, Cell cell) const;
  std::vector<Share> interpolation(const Poisson& coarse, Cell cell, bool facesOnly) const;
  Scalar preconditioned(const Scalar& remainder, const Settings& settings) const;
  void conjugateGradients(Scalar& pressure, const Scalar& rhs, const Settings& settings,
                          int iterations) const;

  Walls walls_;
  bool hasSolids_ = false;
  bool isFinest_ = true;
  glm::dvec3 lastWidth_{1};
  Mask solid_;
  Volume<std::array<bool, faceCount>> blocked_;
  // For each cell of the finer grid, the one here that it belongs to if that is not its parent.
  Volume<std::optional<Cell>> adopter_;
};

// The exact pressure without solids. In a closed box its mean is 0, and that of the rhs is ignored.
Scalar solveEmptyBox(Scalar rhs, Walls walls);

// Removes the mean from each region of fluid that touches no open face.
void removeSealedMeans(Scalar& rhs, const Mask& solid, Walls walls);

double dot(const Scalar& a, const Scalar& b);
double norm(const Scalar& values);

}  // namespace pyro::explosion::reference
