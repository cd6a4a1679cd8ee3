#pragma once

// The physical scene, in metres, seconds and kelvin above ambient. y is up.

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>

#include <array>
#include <optional>
#include <vector>

#include "base/grid.hpp"
#include "explosion/scene/shape.hpp"

namespace pyro::explosion {

inline constexpr double ambientKelvin = 293;
inline constexpr size_t maxEmitters = 32;
inline constexpr size_t maxObstacles = 32;
inline constexpr size_t maxMeshes = 8;
inline constexpr size_t maxWaypoints = 10'000;

struct Air {
  double fuel = 0;
  double oxygen = 1;
  double temperature = 0;
  double density = 0;
  Vec3 velocity{0};

  // Fields that replace these at step 0, and how to read them.
  std::string from{};
  Vec3 offset{0};
  bool zUp = false;
  double temperatureScale = 1;
  double velocityScale = 1;

  bool comesFromFiles() const { return !from.empty(); }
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
  double dissipation = 0;
};

struct Forces {
  double buoyancy = 0.004;
  double weight = 0.1;
  double vorticity = 3;
  Vec3 wind{0};
  double drag = 0;
};

struct Emitter {
  Shape shape{};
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
  // Whether it emits in the step that follows so many others. It does if it is active when that
  // step begins, or if its whole burst lies within the step.
  bool emitsAfter(int steps, double dt) const {
    return activeAt(steps * dt) ||
           (stop && steps * dt < start && start < *stop && *stop <= (steps + 1) * dt);
  }
  bool isStillSphere() const { return shape.kind == ShapeKind::sphere && shape.path.empty(); }
  // What its noise and its edge are in proportion to.
  double radius() const { return shape.thickness() / 2; }
  // Half the width over which it fades. A mesh may have limbs much thinner than itself.
  double edge() const;
  // In the step that ends at this time, it stands at one place more than these, evenly along its
  // way.
  int sweepSteps(double time, double dt) const;
  Box bounds(double time, double dt) const;
};

using Obstacle = Shape;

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

  // Of the emitters, and then the obstacles.
  std::vector<const Shape*> shapes() const;
  bool hasPaths() const;
  // Whether the kernels need SWITCH_SHAPES, and SWITCH_WEATHER.
  bool hasRareShapes() const;
  bool hasWeather() const { return forces.drag > 0 || combustion.dissipation > 0; }
  bool obstaclesMove() const;
  // The first obstacle that holds the point, or null.
  const Obstacle* obstacleAt(Vec3 point, Grid grid, double time) const;
  // An error's text, if the obstacles fill the grid at any step up to the last.
  std::optional<std::string> whyNoFluid(Grid grid, int lastStep) const;
};

enum class ToneMap { exponential, filmic };
constexpr auto choicesOf(ToneMap /*tag*/) {
  return std::array{"exponential", "filmic"};
}

struct RenderSettings {
  double absorption = 2;
  double scattering = 0.4;
  double exposure = 1;
  double samplesPerCell = 1;
  int shadowSteps = 32;
  double blur = 0.1;
  ToneMap toneMap = ToneMap::exponential;
  std::optional<bool> dither{};
  bool ground = false;

  bool dithers() const { return dither.value_or(toneMap == ToneMap::filmic); }

  bool operator==(const RenderSettings&) const = default;
};

}  // namespace pyro::explosion
