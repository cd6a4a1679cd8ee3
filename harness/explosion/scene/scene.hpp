#pragma once

// The physical scene, in metres, seconds and kelvin above ambient. y is up.

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>

#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "base/grid.hpp"

namespace pyro::explosion {

using Vec3 = glm::dvec3;

inline constexpr double ambientKelvin = 293;
inline constexpr size_t maxEmitters = 32;
inline constexpr size_t maxObstacles = 32;

// Its faces are parallel to the grid's. By default it holds nothing.
struct Box {
  Vec3 low{std::numeric_limits<double>::max()};
  Vec3 high{std::numeric_limits<double>::lowest()};

  void include(const Box& other);
};

struct Air {
  double fuel = 0;
  double oxygen = 1;
  double temperature = 0;
  double density = 0;
  Vec3 velocity{0};

  bool isClean() const { return fuel == 0 && temperature == 0 && density == 0; }
};

struct Combustion {
  double ignition = 300;
  double burnRate = 15;
  double oxygenUse = 1;
  double heat = 3000;
  double smoke = 3;
  double cooling = 1.2;
  double expansion = 3;
};

struct Forces {
  double buoyancy = 0.004;
  double weight = 0.1;
  double vorticity = 3;
};

enum class EmitterShape { sphere };
constexpr auto choicesOf(EmitterShape /*tag*/) {
  return std::array{"sphere"};
}

struct Emitter {
  EmitterShape shape = EmitterShape::sphere;
  Vec3 center{0};
  double radius = 0;
  double start = 0;
  std::optional<double> stop{};
  double fuel = 0;
  double oxygen = 0;
  double temperature = 0;
  double density = 0;
  Vec3 velocity{0};
  double noise = 0;
  int seed = 1;

  bool activeAt(double time) const { return start <= time && (!stop || time < *stop); }
  Box bounds() const { return {center - 1.125 * radius, center + 1.125 * radius}; }
};

enum class ObstacleShape { sphere, box, capsule };
constexpr auto choicesOf(ObstacleShape /*tag*/) {
  return std::array{"sphere", "box", "capsule"};
}

// Each shape uses some of the members: see obstacleCodec().
struct Obstacle {
  ObstacleShape shape = ObstacleShape::sphere;
  Vec3 center{0};
  Vec3 size{0};
  Vec3 from{0};
  Vec3 to{0};
  double radius = 0;
  Vec3 velocity{0};

  // Negative inside, and convex in the point. Outside a box it is less than the true distance.
  double gap(Vec3 point, double time) const;
  bool holds(Vec3 point, double time) const { return gap(point, time) < 0; }
  Box bounds(double time) const;
  double thickness() const;
};

struct Light {
  Vec3 direction{-0.4, -1, -0.3};
  double intensity = 1;
  double ambient = 0.1;
};

struct Camera {
  std::optional<Vec3> position{};
  std::optional<Vec3> target{};
  double fov = 40;
};

struct Scene {
  double width = 8;
  double dt = 0.0166667;
  Walls walls = Walls::floor();
  Air initial{};
  Combustion combustion{};
  Forces forces{};
  std::vector<Emitter> emitters{};
  std::vector<Obstacle> obstacles{};
  Light light{};
  Camera camera{};

  double cellSize(Grid grid) const { return width / grid.x; }
  Vec3 extent(Grid grid) const { return Vec3(grid) * cellSize(grid); }

  // Unless the scene places it, the camera faces the box from +z and sees all of it.
  Vec3 cameraTarget(Grid grid) const;
  Vec3 cameraPosition(Grid grid) const;

  bool obstaclesMove() const;
  // The first obstacle that holds the point, or null.
  const Obstacle* obstacleAt(Vec3 point, Grid grid, double time) const;
  // Whether the obstacles leave no fluid.
  bool isFilled(Grid grid, double time) const;
};

struct RenderSettings {
  double absorption = 2;
  double scattering = 0.4;
  double exposure = 1;
  double samplesPerCell = 1;
  int shadowSteps = 32;
  double blur = 0.1;

  bool operator==(const RenderSettings&) const = default;
};

}  // namespace pyro::explosion
