#include "explosion/scene/scene.hpp"

#include <fmt/core.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "explosion/mesh/distance_field.hpp"

namespace pyro::explosion {
namespace {

// Whether all the cells from `first` to `last` are. A convex shape that holds the corners of a
// block holds all of it, and a mesh that is not loaded holds nothing.
bool areSolid(const Scene& scene, Grid grid, double time, Cell first, Cell last) {
  std::array<const Obstacle*, 8> holders{};
  for (size_t i = 0; i < holders.size(); ++i) {
    const Cell corner = glm::mix(first, last, glm::bvec3(i & 1U, i & 2U, i & 4U));
    holders[i] = scene.obstacleAt((Vec3(corner) + 0.5) * scene.cellSize(grid), grid, time);
    if (!holders[i]) return false;
  }
  const bool isConvex = holders[0]->kind != ShapeKind::mesh;
  if (first == last || (isConvex && std::ranges::count(holders, holders[0]) == std::ssize(holders)))
    return true;
  // Cutting between different holders follows the seams, and leaves the rest in large blocks.
  const auto width = [&](int axis) {
    for (size_t i = 0; i < holders.size(); ++i) {
      if (!isConvex || holders[i] != holders[i ^ (size_t{1} << axis)])
        return last[axis] - first[axis];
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

double Emitter::edge() const {
  return shape.field ? shape.field->spacing / 2 : radius() / 8;
}

int Emitter::sweepSteps(double time, double dt) const {
  constexpr double most = 1024;
  // So close that the trail's side is smooth.
  return static_cast<int>(
      std::min(std::ceil(glm::length(shape.velocityOver(time, dt)) * dt / (2 * edge())), most));
}

Box Emitter::bounds(double time, double dt) const {
  Box box = shape.bounds(time);
  box.include(shape.bounds(time - dt));
  // The edge reaches further at a cone's rim.
  return box.widened(edge() * (shape.kind == ShapeKind::cone ? 2 : 1));
}

std::vector<const Shape*> Scene::shapes() const {
  std::vector<const Shape*> all;
  all.reserve(emitters.size() + obstacles.size());
  for (const Emitter& emitter : emitters) all.push_back(&emitter.shape);
  for (const Obstacle& obstacle : obstacles) all.push_back(&obstacle);
  return all;
}

bool Scene::hasPaths() const {
  return std::ranges::any_of(shapes(), [](const Shape* each) { return !each->path.empty(); });
}

bool Scene::hasRareShapes() const {
  return !std::ranges::all_of(emitters, &Emitter::isStillSphere) ||
         std::ranges::any_of(obstacles, &Shape::isTraced);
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
  return std::ranges::any_of(obstacles, &Shape::moves);
}

const Obstacle* Scene::obstacleAt(Vec3 point, Grid grid, double time) const {
  // The nudge decides the ties of surfaces that pass exactly through cell centres.
  point += 1e-3 * cellSize(grid);
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.holds(point, time)) return &obstacle;
  }
  return nullptr;
}

std::optional<std::string> Scene::whyNoFluid(Grid grid, int lastStep) const {
  for (int step = 0; step <= (obstaclesMove() ? lastStep : 0); ++step) {
    if (areSolid(*this, grid, step * dt, Cell(0), grid - 1))
      return fmt::format(
          "the obstacles fill the whole {} grid{} and leave no fluid; make them smaller",
          gridName(grid), step > 0 ? fmt::format(" at step {}", step) : "");
  }
  return std::nullopt;
}

}  // namespace pyro::explosion
