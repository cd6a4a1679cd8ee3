#include "explosion/scene/scene.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <array>

namespace pyro::explosion {
namespace {

// Whether all the cells from `first` to `last` are. Every shape is convex, so one that holds the
// corners of a block holds all of it.
bool areSolid(const Scene& scene, Grid grid, double time, Cell first, Cell last) {
  std::array<const Obstacle*, 8> holders{};
  for (size_t i = 0; i < holders.size(); ++i) {
    const Cell corner = glm::mix(first, last, glm::bvec3(i & 1U, i & 2U, i & 4U));
    holders[i] = scene.obstacleAt((Vec3(corner) + 0.5) * scene.cellSize(grid), grid, time);
    if (!holders[i]) return false;
  }
  if (std::ranges::count(holders, holders[0]) == std::ssize(holders)) return true;
  // Cutting between different holders follows the seams, and leaves the rest in large blocks.
  const auto width = [&](int axis) {
    for (size_t i = 0; i < holders.size(); ++i) {
      if (holders[i] != holders[i ^ (size_t{1} << axis)]) return last[axis] - first[axis];
    }
    return 0;
  };
  const int axis = std::ranges::max(std::array{0, 1, 2}, {}, width);
  Cell lowerLast = last;
  Cell upperFirst = first;
  lowerLast[axis] = (first[axis] + last[axis]) / 2;
  upperFirst[axis] = lowerLast[axis] + 1;
  return areSolid(scene, grid, time, first, lowerLast) &&
         areSolid(scene, grid, time, upperFirst, last);
}

}  // namespace

void Box::include(const Box& other) {
  low = glm::min(low, other.low);
  high = glm::max(high, other.high);
}

double Obstacle::thickness() const {
  return shape == ObstacleShape::box ? std::min({size.x, size.y, size.z}) : 2 * radius;
}

double Obstacle::gap(Vec3 point, double time) const {
  point -= time * velocity;
  if (shape == ObstacleShape::sphere) return glm::distance(point, center) - radius;
  if (shape == ObstacleShape::box) {
    const Vec3 gaps = glm::abs(point - center) - size / 2.0;
    return std::max({gaps.x, gaps.y, gaps.z});
  }
  const Vec3 axis = to - from;
  const double along = from == to ? 0 : glm::dot(point - from, axis) / glm::dot(axis, axis);
  return glm::distance(point, from + std::clamp(along, 0.0, 1.0) * axis) - radius;
}

Box Obstacle::bounds(double time) const {
  const bool capsule = shape == ObstacleShape::capsule;
  const Vec3 middle = (capsule ? (from + to) / 2.0 : center) + time * velocity;
  const Vec3 reach = (capsule ? glm::abs(to - from) : size) / 2.0 + radius;
  return {middle - reach, middle + reach};
}

Vec3 Scene::cameraTarget(Grid grid) const {
  return camera.target.value_or(extent(grid) / 2.0);
}

Vec3 Scene::cameraPosition(Grid grid) const {
  const Vec3 box = extent(grid);
  const double distance = box.z / 2 + 1.25 * std::max(box.x, box.y);
  return camera.position.value_or(cameraTarget(grid) + Vec3(0, 0, distance));
}

bool Scene::obstaclesMove() const {
  return std::ranges::any_of(obstacles,
                             [](const Obstacle& each) { return each.velocity != Vec3(0); });
}

const Obstacle* Scene::obstacleAt(Vec3 point, Grid grid, double time) const {
  // The nudge decides the ties of surfaces that pass exactly through cell centres.
  point += 1e-3 * cellSize(grid);
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.holds(point, time)) return &obstacle;
  }
  return nullptr;
}

bool Scene::isFilled(Grid grid, double time) const {
  return areSolid(*this, grid, time, Cell(0), grid - 1);
}

}  // namespace pyro::explosion
