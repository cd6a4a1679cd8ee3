#include "explosion/sim/scene_params.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>

namespace pyro::explosion {
namespace {

static_assert(maxEmitters <= MAX_SHAPES && maxObstacles <= MAX_SHAPES);

float single(double value) {
  return static_cast<float>(value);
}

shader::EmitterParams emitterParams(const Emitter& emitter) {
  return {.center = emitter.center,
          .radius = single(emitter.radius),
          .scalars = {emitter.fuel, emitter.oxygen, emitter.temperature, emitter.density},
          .velocity = emitter.velocity,
          .noise = single(emitter.noise),
          .seed = static_cast<uint32_t>(emitter.seed)};
}

shader::ObstacleParams obstacleParams(const Obstacle& obstacle) {
  // A sphere is a box without size, widened by its radius.
  const bool capsule = obstacle.shape == ObstacleShape::capsule;
  return {.a = capsule ? obstacle.from : obstacle.center - obstacle.size / 2.0,
          .radius = single(obstacle.radius),
          .b = capsule ? obstacle.to : obstacle.center + obstacle.size / 2.0,
          .velocity = {obstacle.velocity, 0}};
}

void aimCamera(const Setup& setup, shader::SceneParams& params) {
  const Vec3 eye = setup.scene.cameraPosition(setup.grid);
  const Vec3 forward = glm::normalize(setup.scene.cameraTarget(setup.grid) - eye);
  const Vec3 skyward = std::abs(forward.y) > 0.999999 ? Vec3(0, 0, -1) : Vec3(0, 1, 0);
  const Vec3 right = glm::normalize(glm::cross(forward, skyward));
  const double halfHeight = std::tan(glm::radians(setup.scene.camera.fov) / 2);
  params.eye = eye;
  params.forward = forward;
  params.right = right * (halfHeight * setup.frameSize.x / setup.frameSize.y);
  params.up = glm::cross(right, forward) * halfHeight;
}

}  // namespace

shader::SceneParams sceneParams(const Setup& setup) {
  const Scene& scene = setup.scene;
  const Air& air = scene.initial;
  shader::SceneParams params{.initialScalars = {air.fuel, air.oxygen, air.temperature, air.density},
                             .initialVelocity = air.velocity,
                             .walls = scene.walls.faces,
                             .extent = scene.extent(setup.grid),
                             .cellSize = single(scene.cellSize(setup.grid)),
                             .dt = single(scene.dt),
                             .ignition = single(scene.combustion.ignition),
                             .burnRate = single(scene.combustion.burnRate),
                             .oxygenUse = single(scene.combustion.oxygenUse),
                             .heat = single(scene.combustion.heat),
                             .smoke = single(scene.combustion.smoke),
                             .cooling = single(scene.combustion.cooling),
                             .expansion = single(scene.combustion.expansion),
                             .buoyancy = single(scene.forces.buoyancy),
                             .weight = single(scene.forces.weight),
                             .vorticity = single(scene.forces.vorticity),
                             .obstacleCount = static_cast<int>(scene.obstacles.size()),
                             .toLight = -glm::normalize(scene.light.direction),
                             .lightIntensity = single(scene.light.intensity),
                             .ambient = single(scene.light.ambient),
                             .absorption = single(setup.render.absorption),
                             .scattering = single(setup.render.scattering),
                             .exposure = single(setup.render.exposure)};
  aimCamera(setup, params);
  std::ranges::transform(scene.emitters, params.emitters, emitterParams);
  std::ranges::transform(scene.obstacles, params.obstacles, obstacleParams);
  return params;
}

}  // namespace pyro::explosion
