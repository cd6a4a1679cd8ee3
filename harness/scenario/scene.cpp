#include "scenario/scene.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>

namespace pyro {

bool Obstacle::holds(Vec3 point, double time) const {
  point -= time * velocity;
  if (shape == ObstacleShape::sphere) return glm::distance(point, center) < radius;
  if (shape == ObstacleShape::box) {
    const Vec3 gap = glm::abs(point - center) - size / 2.0;
    return std::max({gap.x, gap.y, gap.z}) < 0;
  }
  const Vec3 axis = to - from;
  const double along = from == to ? 0 : glm::dot(point - from, axis) / glm::dot(axis, axis);
  return glm::distance(point, from + std::clamp(along, 0.0, 1.0) * axis) < radius;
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

bool Scene::isFilled(Grid grid) const {
  // Up to 64 cells a side, the corners among them, stand for a larger grid.
  const Grid samples = glm::min(grid, 64);
  for (int i = 0; i < static_cast<int>(cellCount(samples)); ++i) {
    const Cell sample(i % samples.x, i / samples.x % samples.y, i / samples.x / samples.y);
    const Cell cell = sample * (grid - 1) / (samples - 1);
    if (!obstacleAt((Vec3(cell) + 0.5) * cellSize(grid), grid, 0)) return false;
  }
  return true;
}

}  // namespace pyro
