#include "explosion/mesh/distance_field.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

#include "explosion/mesh/inside.hpp"

namespace pyro::explosion {
namespace {

// In points of the lattice. Within it the distances are exact.
constexpr double exactBand = 2;

Box boxAround(const Triangle& triangle) {
  Box box;
  for (const Vec3& corner : triangle) box.include({corner, corner});
  return box;
}

// The cell's size times a power of two: fine enough to draw, and few enough to make in seconds.
double spacingFor(const Box& box, double cellSize) {
  constexpr double wantedAcross = 48;
  constexpr double mostAcross = 240;
  constexpr double mostPoints = 6e6;
  const Vec3 sides = box.high - box.low;
  const double longest = std::max({sides.x, sides.y, sides.z});
  double spacing = cellSize;
  while (longest / spacing < wantedAcross && spacing > cellSize / 64) spacing /= 2;
  while (longest / spacing > mostAcross ||
         sides.x * sides.y * sides.z > mostPoints * std::pow(spacing, 3))
    spacing *= 2;
  return spacing;
}

// So that the box around each holds few points that are far from it.
std::vector<Triangle> cutSmall(std::vector<Triangle> waiting) {
  constexpr double longestEdge = 12;
  std::vector<Triangle> small;
  while (!waiting.empty()) {
    Triangle triangle = waiting.back();
    waiting.pop_back();
    const auto edge = [&](size_t i) { return glm::distance(triangle[i], triangle[(i + 1) % 3]); };
    const size_t longest = std::ranges::max(std::array<size_t, 3>{0, 1, 2}, {}, edge);
    if (edge(longest) <= longestEdge) {
      small.push_back(triangle);
      continue;
    }
    const Vec3 middle = (triangle[longest] + triangle[(longest + 1) % 3]) / 2.0;
    waiting.push_back({triangle[longest], middle, triangle[(longest + 2) % 3]});
    waiting.push_back({middle, triangle[(longest + 1) % 3], triangle[(longest + 2) % 3]});
  }
  return small;
}

void lowerNear(const Triangle& triangle, Volume<float>& distances) {
  const Vec3 across = glm::cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
  const bool hasArea = glm::length(across) > 1e-12;
  const Vec3 normal = hasArea ? glm::normalize(across) : Vec3(0);
  const Box near = boxAround(triangle).widened(exactBand);
  const Cell first = glm::ceil(near.low);
  forEachCell(Cell(glm::floor(near.high)) - first + 1, [&](Cell offset) {
    float& nearest = distances[first + offset];
    const Vec3 point = first + offset;
    const double toPlane = std::abs(glm::dot(point - triangle[0], normal));
    if (toPlane >= std::min<double>(nearest, exactBand + 1)) return;
    bool isOverIt = hasArea;
    double toEdges = std::numeric_limits<double>::max();
    for (size_t i = 0; i < 3; ++i) {
      const Vec3 edge = triangle[(i + 1) % 3] - triangle[i];
      const Vec3 out = point - triangle[i];
      isOverIt = isOverIt && glm::dot(glm::cross(edge, out), normal) >= 0;
      const Vec3 away =
          out -
          std::clamp(glm::dot(out, edge) / std::max(glm::dot(edge, edge), 1e-30), 0.0, 1.0) * edge;
      toEdges = std::min(toEdges, glm::dot(away, away));
    }
    nearest = std::min(nearest, static_cast<float>(isOverIt ? toPlane : std::sqrt(toEdges)));
  });
}

// By steps to the 26 neighbours, which makes a far distance up to 13% too long.
void spreadOutwards(Volume<float>& distances) {
  const Grid size = distances.grid;
  for (const int way : {1, -1}) {
    forEachCell({1, size.y, size.z}, [&](Cell row) {
      if (way < 0) row = Cell(0, size.y - 1 - row.y, size.z - 1 - row.z);
      float* own = &distances[row];
      for (const Cell back : {Cell(0, 1, 0), Cell(0, -1, 1), Cell(0, 0, 1), Cell(0, 1, 1)}) {
        if (!contains(size, row - way * back)) continue;
        const float* other = &distances[row - way * back];
        const float straight = glm::length(glm::vec3(back));
        const float slanted = std::hypot(straight, 1.0F);
        for (int x = 0; x < size.x; ++x) {
          own[x] = std::min(
              {own[x], other[x] + straight,
               std::min(other[std::max(x - 1, 0)], other[std::min(x + 1, size.x - 1)]) + slanted});
        }
      }
      for (int i = 1; i < size.x; ++i) {
        const int x = way > 0 ? i : size.x - 1 - i;
        own[x] = std::min(own[x], own[x - way] + 1);
      }
    });
  }
}

}  // namespace

double DistanceField::at(Vec3 point) const {
  const Vec3 within = glm::clamp(point, box().low, box().high);
  const Vec3 index = (within - origin) / spacing;
  const Cell first = glm::min(Cell(index), distances.grid - 2);
  double distance = 0;
  forEachCell(Grid(2), [&](Cell offset) {
    const Vec3 weight = 1.0 - glm::abs(index - Vec3(first + offset));
    distance += weight.x * weight.y * weight.z * distances[first + offset];
  });
  return point == within ? distance : std::hypot(distance, glm::distance(point, within));
}

DistanceField distanceFieldOf(const std::vector<Triangle>& triangles, double thicken,
                              double cellSize, Vec3 aCentre) {
  Box box;
  for (const Triangle& triangle : triangles) box.include(boxAround(triangle));
  box = box.widened(thicken);
  DistanceField field{.spacing = spacingFor(box, cellSize)};
  box = box.widened((exactBand + 0.5) * field.spacing);
  field.origin = aCentre + glm::floor((box.low - aCentre) / field.spacing) * field.spacing;
  const Grid size = Grid((box.high - field.origin) / field.spacing) + 2;

  std::vector<Triangle> onLattice = triangles;
  for (Triangle& triangle : onLattice) {
    for (Vec3& corner : triangle) corner = (corner - field.origin) / field.spacing;
  }
  field.distances = Volume<float>(size, 1e6F);
  for (const Triangle& triangle : onLattice) {
    for (const Triangle& piece : cutSmall({triangle})) lowerNear(piece, field.distances);
  }
  spreadOutwards(field.distances);

  const Crossings crossings(onLattice, size);
  const Mask inside = crossings.inside();
  int pieces = 0;
  forEachCell(size, [&](Cell point) {
    float& distance = field.distances[point];
    distance = static_cast<float>((inside[point] ? -distance : distance) * field.spacing - thicken);
    if (point.x == 0) pieces = 0;
    if (distance < 0 && field.distances[neighbourAcross(point, 0)] >= 0)
      field.piecesInARow = std::max(field.piecesInARow, ++pieces);
  });
  field.thinShare =
      2 * thicken >= std::max(cellSize, field.spacing)
          ? 0
          : crossings.thinShare(field.distances,
                                std::max(static_cast<int>(cellSize / field.spacing), 1));
  return field;
}

}  // namespace pyro::explosion
