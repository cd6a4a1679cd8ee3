#include "explosion/scene/shape.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

#include "explosion/mesh/distance_field.hpp"

namespace pyro::explosion {
namespace {

// A cone is what lies under its side, within its base's radius, and between its tip and its base.
double gapOfCone(const Shape& cone, Vec3 point) {
  const double length = glm::distance(cone.from, cone.to);
  const Vec3 axis = (cone.to - cone.from) / length;
  const double along = glm::dot(point - cone.from, axis);
  const double out = glm::distance(point, cone.from + along * axis);
  const double side = (out * length - along * cone.radius) / std::hypot(length, cone.radius);
  return std::max({side, out - cone.radius, -along, along - length});
}

}  // namespace

Vec3 Shape::anchor() const {
  return kind == ShapeKind::capsule || kind == ShapeKind::cone ? (from + to) / 2.0 : center;
}

Vec3 Shape::anchorAt(double time) const {
  if (path.empty()) return anchor() + time * velocity;
  const auto next = std::ranges::upper_bound(path, time, {}, &Waypoint::time);
  if (next == path.begin()) return next->center;
  const Waypoint& last = *(next - 1);
  if (next == path.end()) return last.center;
  return glm::mix(last.center, next->center, (time - last.time) / (next->time - last.time));
}

Vec3 Shape::velocityOver(double time, double dt) const {
  return path.empty() || dt == 0 ? velocity : (anchorAt(time) - anchorAt(time - dt)) / dt;
}

double Shape::topSpeed() const {
  double speed = glm::length(velocity);
  for (size_t i = 1; i < path.size(); ++i) {
    speed = std::max(speed, glm::distance(path[i].center, path[i - 1].center) /
                                (path[i].time - path[i - 1].time));
  }
  return speed;
}

double Shape::gap(Vec3 point, double time) const {
  point -= path.empty() ? time * velocity : anchorAt(time) - anchor();
  switch (kind) {
    case ShapeKind::sphere:
      return glm::distance(point, center) - radius;
    case ShapeKind::box: {
      const Vec3 gaps = glm::abs(point - center) - size / 2.0;
      return std::max({gaps.x, gaps.y, gaps.z});
    }
    case ShapeKind::cone:
      return gapOfCone(*this, point);
    case ShapeKind::mesh:
      return field ? field->at(point - center) : std::numeric_limits<double>::infinity();
    case ShapeKind::capsule:
      break;
  }
  const Vec3 axis = to - from;
  const double along = from == to ? 0 : glm::dot(point - from, axis) / glm::dot(axis, axis);
  return glm::distance(point, from + std::clamp(along, 0.0, 1.0) * axis) - radius;
}

Box Shape::bounds(double time) const {
  const Vec3 middle = anchorAt(time);
  if (field) return {middle + field->box().low, middle + field->box().high};
  const Vec3 reach = (glm::abs(to - from) + size) / 2.0 + radius;
  return {middle - reach, middle + reach};
}

bool Shape::isPlateThinnerThan(double cellSize) const {
  // Rounding must not count against a plate that is meant to be one cell thick.
  const auto isThin = [&](double side) { return side < 0.999 * cellSize; };
  return kind == ShapeKind::box &&
         std::ranges::count_if(std::array{size.x, size.y, size.z}, isThin) == 1;
}

double Shape::thickness() const {
  const Vec3 sides = field ? field->box().high - field->box().low : size;
  if (kind == ShapeKind::box || kind == ShapeKind::mesh)
    return std::min({sides.x, sides.y, sides.z});
  return kind == ShapeKind::cone ? std::min(2 * radius, glm::distance(from, to)) : 2 * radius;
}

}  // namespace pyro::explosion
