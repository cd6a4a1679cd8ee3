#include "explosion/mesh/inside.hpp"

#include <glm/common.hpp>
#include <glm/vec2.hpp>

#include <algorithm>
#include <cmath>
#include <deque>

namespace pyro::explosion {
namespace {

double crossOf(glm::dvec2 first, glm::dvec2 second) {
  return first.x * second.y - first.y * second.x;
}

// Visits the first point of each line along the axis.
template <class Visit>
void forEachLine(Grid size, int axis, const Visit& visit) {
  size[axis] = 1;
  forEachCell(size, visit);
}

}  // namespace

Crossings::Crossings(const std::vector<Triangle>& triangles, Grid size) : counts_(size) {
  for (const Triangle& triangle : triangles) {
    for (int axis = 0; axis < 3; ++axis) add(triangle, axis);
  }
}

void Crossings::add(const Triangle& triangle, int axis) {
  // Models are full of edges at whole numbers. No line must pass exactly through one.
  const glm::dvec3 aside = 1e-6 * glm::dvec3(1, std::sqrt(2.0), std::sqrt(3.0));
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  std::array<glm::dvec2, 3> flat{};
  for (size_t i = 0; i < 3; ++i) flat[i] = {triangle[i][u] - aside[u], triangle[i][v] - aside[v]};
  const glm::ivec2 low = glm::ceil(glm::min(flat[0], glm::min(flat[1], flat[2])));
  const glm::ivec2 high = glm::floor(glm::max(flat[0], glm::max(flat[1], flat[2])));
  Cell point;
  for (point[v] = low.y; point[v] <= high.y; ++point[v]) {
    for (point[u] = low.x; point[u] <= high.x; ++point[u]) {
      const glm::dvec2 line(point[u], point[v]);
      glm::dvec3 weights;
      for (size_t i = 0; i < 3; ++i)
        weights[static_cast<int>(i)] = crossOf(flat[(i + 1) % 3] - line, flat[(i + 2) % 3] - line);
      weights /= weights.x + weights.y + weights.z;
      if (!(weights.x > 0 && weights.y > 0 && weights.z > 0)) continue;
      point[axis] = static_cast<int>(weights.x * triangle[0][axis] + weights.y * triangle[1][axis] +
                                     weights.z * triangle[2][axis] - aside[axis]);
      uint8_t& count = counts_[point][static_cast<size_t>(axis)];
      // It keeps its parity.
      count = count == UINT8_MAX ? 2 : static_cast<uint8_t>(count + 1);
    }
  }
}

Mask Crossings::reachedFromOutside() const {
  Mask reached(counts_.grid);
  std::deque<Cell> waiting{Cell(0)};
  for (reached[Cell(0)] = 1; !waiting.empty(); waiting.pop_front()) {
    for (int face = 0; face < faceCount; ++face) {
      const Cell next = neighbourAcross(waiting.front(), face);
      if (!contains(reached.grid, next) || reached[next] ||
          counts_[glm::min(waiting.front(), next)][static_cast<size_t>(face / 2)] > 0)
        continue;
      reached[next] = 1;
      waiting.push_back(next);
    }
  }
  return reached;
}

Mask Crossings::inside() const {
  Mask votes(counts_.grid);
  for (int axis = 0; axis < 3; ++axis) {
    forEachLine(votes.grid, axis, [&](Cell point) {
      int above = 0;
      for (point[axis] = 0; point[axis] < votes.grid[axis]; ++point[axis])
        above += counts_[point][static_cast<size_t>(axis)];
      int below = 0;
      for (point[axis] = 0; above > 0 && point[axis] < votes.grid[axis]; ++point[axis]) {
        votes[point] = static_cast<uint8_t>(votes[point] + below % 2 + (above - below) % 2);
        below += counts_[point][static_cast<size_t>(axis)];
      }
    });
  }
  const Mask reached = reachedFromOutside();
  return Mask::from(votes.grid, [&](Cell point) { return votes[point] > 3 || !reached[point]; });
}

double Crossings::thinShare(const Volume<float>& distances, int stride) const {
  double all = 0;
  double thin = 0;
  for (int axis = 0; axis < 3; ++axis) {
    forEachLine(counts_.grid, axis, [&](Cell point) {
      for (int first = 0; first < counts_.grid[axis]; first += stride) {
        int crossings = 0;
        const int last = std::min(first + stride, counts_.grid[axis] - 1);
        point[axis] = first;
        const bool startsOutside = distances[point] >= 0;
        for (; point[axis] < last; ++point[axis])
          crossings += counts_[point][static_cast<size_t>(axis)];
        all += crossings;
        if (startsOutside && distances[point] >= 0) thin += crossings;
      }
    });
  }
  return all == 0 ? 1 : thin / all;
}

}  // namespace pyro::explosion
