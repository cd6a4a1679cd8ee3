#include "explosion/reference/rays.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <cmath>
#include <limits>

#include "shared/params.h"

namespace pyro::explosion::reference {
namespace {

std::pair<double, double> insideOf(const Box& box, const Ray& ray) {
  double enter = 0;
  double leave = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    const double low = (box.low[axis] - ray.origin[axis]) / ray.direction[axis];
    const double high = (box.high[axis] - ray.origin[axis]) / ray.direction[axis];
    enter = std::max(enter, std::min(low, high));
    leave = std::min(leave, std::max(low, high));
  }
  return {enter, leave};
}

double growthOfObstacles(const State& state) {
  const double grazing = 2e-3 * state.cellSize();
  return state.ties.tips(Tie::grazingHit)    ? grazing
         : state.ties.tips(Tie::grazingMiss) ? -grazing
                                             : 0;
}

// A cone or a mesh is drawn where a ray's steps first find it, so the steps are part of the model.
std::optional<double> tracedInto(const State& state, const Obstacle& obstacle, const Ray& ray,
                                 double to) {
  auto [distance, leave] = insideOf(obstacle.bounds(state.time()), ray);
  std::optional<glm::dvec2> last;  // how far along the ray, and the gap there
  for (int i = 0; i < TRACE_MOST_STEPS && distance <= leave + state.cellSize(); ++i) {
    const double gap = obstacle.gap(ray.at(distance), state.time());
    if (gap < growthOfObstacles(state)) {
      if (last && gap < 0) distance = glm::mix(last->x, distance, last->y / (last->y - gap));
      return distance < to ? std::optional(distance) : std::nullopt;
    }
    last = {distance, gap};
    distance += std::max(double{TRACE_SHARE} * gap, double{TRACE_LEAST_STEP} * state.cellSize());
  }
  return std::nullopt;
}

// Where a ray is first in an obstacle, before `to`.
std::optional<double> entryInto(const State& state, const Obstacle& obstacle, const Ray& ray,
                                double to) {
  if (obstacle.isTraced()) return tracedInto(state, obstacle, ray, to);
  const double growth = growthOfObstacles(state);
  const auto gapAt = [&](double distance) {
    return obstacle.gap(ray.at(distance), state.time()) - growth;
  };
  // The gap is convex, so comparing two points shows on which side it is least. It changes no
  // faster than the ray goes, which ends the search early for a ray that misses.
  double near = 0;
  double inside = to;
  for (double far = to; gapAt(inside) >= 0;) {
    const double third = (far - near) / 3;
    if (gapAt(near) > far - near || third < 1e-9) return std::nullopt;
    const bool nearer = gapAt(near + third) < gapAt(far - third);
    inside = nearer ? near + third : far - third;
    (nearer ? far : near) += nearer ? -third : third;
  }
  for (double outside = 0; inside - outside > 1e-9;) {
    const double middle = (outside + inside) / 2;
    (gapAt(middle) < 0 ? inside : outside) = middle;
  }
  return inside;
}

}  // namespace

std::pair<double, double> insideBox(const State& state, const Ray& ray) {
  return insideOf({Vec3(0), extentOf(state)}, ray);
}

Hit firstHit(const State& state, const Ray& ray) {
  Hit first{glm::length(ray.origin) + 2 * glm::length(extentOf(state))};
  for (const Obstacle& obstacle : state.setup.scene.obstacles) {
    if (const auto distance = entryInto(state, obstacle, ray, first.distance))
      first = {*distance, &obstacle};
  }
  return first;
}

Ray viewRay(const State& state, Cell pixel) {
  const Setup& setup = state.setup;
  const Vec3 eye = setup.scene.cameraPosition(setup.grid);
  const Vec3 forward = glm::normalize(setup.scene.cameraTarget(setup.grid) - eye);
  const Vec3 right = glm::normalize(glm::cross(forward, Vec3(0, 1, 0)));
  const double pixelSize =
      2 * std::tan(glm::radians(setup.scene.camera.fov / 2)) / setup.frameSize.y;
  const glm::dvec2 offset =
      (glm::dvec2(pixel) + 0.5 - glm::dvec2(setup.frameSize) / 2.0) * pixelSize;
  return {eye, glm::normalize(forward + offset.x * right - offset.y * glm::cross(right, forward))};
}

}  // namespace pyro::explosion::reference
