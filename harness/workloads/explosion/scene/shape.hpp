// The forms that emitters and obstacles take, in metres.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "explosion/mesh/box.hpp"

namespace pyro::explosion {

struct DistanceField;

enum class ShapeKind { sphere, box, capsule, cone, mesh };
constexpr auto choicesOf(ShapeKind /*tag*/) {
  return std::array{"sphere", "box", "capsule", "cone", "mesh"};
}

struct Waypoint {
  double time = 0;
  Vec3 center{0};
};

// Each kind uses some of the members: see scene/shape_codec.cpp.
struct Shape {
  ShapeKind kind = ShapeKind::sphere;
  Vec3 center{0};
  Vec3 size{0};
  Vec3 from{0};  // a cone's tip
  Vec3 to{0};
  double radius = 0;
  Vec3 velocity{0};
  std::vector<Waypoint> path{};  // in order of time

  std::string file{};
  double scale = 1;
  Vec3 rotation{0};  // degrees about x, then y, then z
  double thicken = 0;
  // Around the mesh's origin. Until withMeshes() has loaded it, a mesh holds nothing.
  std::shared_ptr<const DistanceField> field{};

  // Whether a kernel finds where a ray meets it by stepping along the ray.
  bool isTraced() const { return kind == ShapeKind::cone || kind == ShapeKind::mesh; }
  bool moves() const { return velocity != Vec3(0) || path.size() > 1; }

  // The point that a path moves: the centre, the middle of the axis, or the mesh's origin.
  Vec3 anchor() const;
  Vec3 anchorAt(double time) const;
  // The mean over the step that ends at this time.
  Vec3 velocityOver(double time, double dt) const;
  double topSpeed() const;

  // Negative inside. Outside it may be less than the true distance.
  double gap(Vec3 point, double time) const;
  bool holds(Vec3 point, double time) const { return gap(point, time) < 0; }
  Box bounds(double time) const;
  // The least width. For a mesh, that of the box around it.
  double thickness() const;
  // Whether it is a box that is too thin on one axis alone to hold the centre of a cell.
  bool isPlateThinnerThan(double cellSize) const;
};

}  // namespace pyro::explosion
