#include "explosion/reference/poisson.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace pyro::explosion::reference {

Poisson::Poisson(const Mask& solid, Walls walls, bool hasSolids)
    : walls_(walls), hasSolids_(hasSolids), solid_(solid), blocked_(solid.grid) {
  forEachCell(grid(), [&](Cell cell) {
    for (int face = 0; face < faceCount; ++face) {
      const Cell next = neighbourAcross(cell, face);
      blocked_[cell][static_cast<size_t>(face)] =
          solid[cell] || (contains(grid(), next) && solid[next]);
    }
  });
}

double Poisson::width(int axis, int index) const {
  return index == grid()[axis] - 1 ? lastWidth_[axis] : 1;
}

// Beyond the grid, the position of its face.
double Poisson::centre(int axis, int index) const {
  if (index < 0) return 0;
  if (index == grid()[axis]) return index - 1 + lastWidth_[axis];
  return index + width(axis, index) / 2;
}

double Poisson::volume(Cell cell) const {
  return width(0, cell.x) * width(1, cell.y) * width(2, cell.z);
}

bool Poisson::isCoarsest() const {
  return std::max({grid().x, grid().y, grid().z}) <= 4;
}

std::vector<Cell> Poisson::siblingsConnectedWith(Cell cell) const {
  std::vector<Cell> group{cell};
  for (size_t i = 0; i < group.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const int inwards = 2 * axis + 1 - group[i][axis] % 2;
      const Cell next = neighbourAcross(group[i], inwards);
      if (contains(grid(), next) && !isBlocked(group[i], inwards) &&
          std::ranges::count(group, next) == 0) {
        group.push_back(next);
      }
    }
  }
  return group;
}

// The fluid cells outside the first of the largest groups under their parent.
Mask Poisson::strays() const {
  Volume<std::vector<Cell>> largest((grid() + 1) / 2);
  forEachCell(grid(), [&](Cell cell) {
    if (solid_[cell] || std::ranges::count(largest[cell / 2], cell) > 0) return;
    std::vector<Cell> group = siblingsConnectedWith(cell);
    if (group.size() > largest[cell / 2].size()) largest[cell / 2] = std::move(group);
  });
  return Mask::from(grid(), [&](Cell cell) {
    return !solid_[cell] && std::ranges::count(largest[cell / 2], cell) == 0;
  });
}

Poisson Poisson::coarser(bool connected) const {
  const Grid size = (grid() + 1) / 2;
  Poisson coarse;
  coarse.walls_ = walls_;
  coarse.hasSolids_ = hasSolids_;
  coarse.isFinest_ = false;
  for (int axis = 0; axis < 3; ++axis) {
    coarse.lastWidth_[axis] = centre(axis, grid()[axis]) / 2 - (size[axis] - 1);
  }
  // A coarse cell is solid, and a coarse face blocked, only if all the fine ones in it are.
  coarse.solid_ = Mask(size, 1);
  coarse.blocked_ = decltype(blocked_)(size, {true, true, true, true, true, true});
  coarse.adopter_ = decltype(adopter_)(grid());
  const Mask stray = connected && hasSolids_ ? strays() : Mask(grid());
  forEachCell(grid(), [&](Cell cell) {
    const Cell parent = cell / 2;
    if (!solid_[cell]) coarse.solid_[parent] = 0;
    for (int face = 0; face < faceCount; ++face) {
      const Cell next = neighbourAcross(cell, face);
      const bool within = contains(grid(), next);
      if (isBlocked(cell, face) || (within && (next / 2 == parent || stray[next]))) continue;
      if (!stray[cell]) {
        coarse.blocked_[parent][static_cast<size_t>(face)] = false;
      } else if (within && !coarse.adopter_[cell]) {
        coarse.adopter_[cell] = next / 2;
      }
    }
  });
  return coarse;
}

Poisson::Balance Poisson::balance(const Scalar& pressure, Cell cell) const {
  Balance sum;
  for (int face = 0; face < faceCount; ++face) {
    const Cell next = neighbourAcross(cell, face);
    const bool within = contains(grid(), next);
    if (isBlocked(cell, face) || (!within && walls_.has(face))) continue;
    const int axis = face / 2;
    const double distance = std::abs(centre(axis, next[axis]) - centre(axis, cell[axis]));
    const double weight = 1 / (distance * width(axis, cell[axis]));
    sum.laplacian += weight * ((within ? pressure[next] : 0) - pressure[cell]);
    sum.diagonal += weight;
  }
  return sum;
}

Scalar Poisson::apply(const Scalar& pressure) const {
  return Scalar::from(grid(), [&](Cell cell) { return balance(pressure, cell).laplacian; });
}

Scalar Poisson::residual(const Scalar& pressure, const Scalar& rhs) const {
  return Scalar::from(grid(),
                      [&](Cell cell) { return rhs[cell] - balance(pressure, cell).laplacian; });
}

void Poisson::jacobi(Scalar& pressure, const Scalar& rhs) const {
  pressure = Scalar::from(grid(), [&](Cell cell) {
    const auto [laplacian, diagonal] = balance(pressure, cell);
    return diagonal == 0 ? 0 : pressure[cell] + (laplacian - rhs[cell]) / std::max(diagonal, 6.0);
  });
}

void Poisson::relaxColour(Scalar& pressure, const Scalar& rhs, int colour, double omega) const {
  forEachCell(grid(), [&](Cell cell) {
    if ((cell.x + cell.y + cell.z) % 2 != colour) return;
    const auto [laplacian, diagonal] = balance(pressure, cell);
    pressure[cell] =
        diagonal == 0 ? 0 : pressure[cell] + omega * (laplacian - rhs[cell]) / diagonal;
  });
}

// The coarse cells that a fine one is interpolated from. Those beyond an open face hold 0.
std::vector<Poisson::Share> Poisson::interpolation(const Poisson& coarse, Cell cell,
                                                   bool facesOnly) const {
  if (const std::optional<Cell> adopter = coarse.adopter_[cell]) return {{*adopter, 1}};
  const Cell parent = cell / 2;
  std::vector<Share> shares{{parent, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    const int face = 2 * axis + cell[axis] % 2;
    const Cell next = neighbourAcross(parent, face);
    const bool wall = !contains(coarse.grid(), next) && walls_.has(face);
    if (wall || coarse.isBlocked(parent, face)) continue;
    const double from = coarse.centre(axis, parent[axis]);
    const double along =
        (centre(axis, cell[axis]) / 2 - from) / (coarse.centre(axis, next[axis]) - from);
    if (facesOnly) {
      shares.front().weight -= along;
      shares.push_back({next, along});
      continue;
    }
    for (size_t i = 0, count = shares.size(); i < count; ++i) {
      shares.push_back({neighbourAcross(shares[i].cell, face), shares[i].weight * along});
      shares[i].weight *= 1 - along;
    }
  }
  std::erase_if(shares, [&](const Share& share) {
    return solid_[cell] || !contains(coarse.grid(), share.cell);
  });
  return shares;
}

Scalar Poisson::prolong(const Poisson& coarse, const Scalar& correction, bool facesOnly) const {
  return Scalar::from(grid(), [&](Cell cell) {
    double sum = 0;
    for (const Share& share : interpolation(coarse, cell, facesOnly))
      sum += share.weight * correction[share.cell];
    return sum;
  });
}

Scalar Poisson::restrictTo(const Poisson& coarse, const Scalar& residual, bool transposed) const {
  Scalar rhs(coarse.grid());
  forEachCell(grid(), [&](Cell cell) {
    const auto shares =
        transposed ? interpolation(coarse, cell, true) : std::vector<Share>{{cell / 2, 1}};
    for (const auto& [parent, weight] : shares) {
      // In coarse units a volume is an eighth, and a second derivative four times, as large.
      rhs[parent] += weight * 4 * residual[cell] * (volume(cell) / 8) / coarse.volume(parent);
    }
  });
  return rhs;
}

void Poisson::vCycle(Scalar& pressure, const Scalar& rhs, const Settings& settings) const {
  const bool symmetric = settings.solver == Solver::mgpcg;
  const auto smooth = [&](int sweeps, bool reversed) {
    for (int half = 0; half < 2 * sweeps; ++half) {
      relaxColour(pressure, rhs, (half + (reversed ? 1 : 0)) % 2, settings.smootherOmega);
    }
  };
  const bool isSmallOrOdd = cellCount(grid()) <= cellCount(Grid(128)) || grid() % 2 != Grid(0);
  if (settings.cyclesEndDirectly() && !isFinest_ && isSmallOrOdd) {
    pressure = solveEmptyBox(rhs, walls_);
    return;
  }
  if (isCoarsest()) {
    smooth(10, false);
    smooth(10, symmetric);
    return;
  }
  smooth(settings.preSmooth, false);
  const Poisson coarse = coarser(symmetric);
  Scalar correction(coarse.grid());
  coarse.vCycle(correction, restrictTo(coarse, residual(pressure, rhs), symmetric), settings);
  const Scalar change = prolong(coarse, correction, symmetric || hasSolids_);
  forEachCell(grid(), [&](Cell cell) { pressure[cell] += change[cell]; });
  smooth(settings.postSmooth, symmetric);
}

Scalar Poisson::preconditioned(const Scalar& remainder, const Settings& settings) const {
  Scalar correction(grid());
  if (settings.solver == Solver::direct) {
    const Scalar withoutSolids = solveEmptyBox(remainder, walls_);
    forEachCell(grid(),
                [&](Cell cell) { correction[cell] = solid_[cell] ? 0 : withoutSolids[cell]; });
  } else {
    vCycle(correction, remainder, settings);
  }
  return correction;
}

void Poisson::conjugateGradients(Scalar& pressure, const Scalar& rhs, const Settings& settings,
                                 int iterations) const {
  const auto ratio = [](double a, double b) { return b == 0 ? 0 : a / b; };
  Scalar direction(grid());
  double lastProduct = 0;
  for (int i = 0; i < iterations; ++i) {
    Scalar remainder = residual(pressure, rhs);
    removeSealedMeans(remainder, solid_, walls_);
    const Scalar correction = preconditioned(remainder, settings);
    const double product = dot(remainder, correction);
    const double beta = ratio(product, lastProduct);
    lastProduct = product;
    forEachCell(grid(),
                [&](Cell cell) { direction[cell] = correction[cell] + beta * direction[cell]; });
    const double alpha = ratio(dot(remainder, direction), dot(direction, apply(direction)));
    forEachCell(grid(), [&](Cell cell) { pressure[cell] += alpha * direction[cell]; });
  }
}

void Poisson::solve(Scalar& pressure, const Scalar& rhs, const Settings& settings,
                    int iterations) const {
  if (settings.solvesAtOnce(hasSolids_)) {
    pressure = solveEmptyBox(rhs, walls_);
    return;
  }
  if (settings.solver == Solver::mgpcg || settings.solver == Solver::direct)
    return conjugateGradients(pressure, rhs, settings, iterations);
  for (int i = 0; i < iterations; ++i) {
    if (settings.solver == Solver::vcycle) {
      vCycle(pressure, rhs, settings);
    } else if (settings.solver == Solver::jacobi) {
      jacobi(pressure, rhs);
    } else {
      const double omega = settings.solver == Solver::sor ? settings.omega : 1;
      relaxColour(pressure, rhs, 0, omega);
      relaxColour(pressure, rhs, 1, omega);
    }
  }
}

void removeSealedMeans(Scalar& rhs, const Mask& solid, Walls walls) {
  Mask seen = solid;
  forEachCell(rhs.grid, [&](Cell seed) {
    if (std::exchange(seen[seed], 1) != 0) return;
    std::vector<Cell> region{seed};
    bool open = false;
    double sum = 0;
    for (size_t i = 0; i < region.size(); ++i) {
      sum += rhs[region[i]];
      for (int face = 0; face < faceCount; ++face) {
        const Cell next = neighbourAcross(region[i], face);
        if (!contains(rhs.grid, next)) {
          open = open || !walls.has(face);
        } else if (std::exchange(seen[next], 1) == 0) {
          region.push_back(next);
        }
      }
    }
    if (open) return;
    for (const Cell cell : region) rhs[cell] -= sum / static_cast<double>(region.size());
  });
}

double dot(const Scalar& a, const Scalar& b) {
  return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0);
}

double norm(const Scalar& values) {
  return std::sqrt(dot(values, values));
}

}  // namespace pyro::explosion::reference
