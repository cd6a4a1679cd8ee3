#include "explosion/world/scene_params.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>

#include "explosion/scene/meshes.hpp"

namespace pyro::explosion {
namespace {

static_assert(maxEmitters <= MAX_SHAPES && maxObstacles <= MAX_SHAPES && maxMeshes <= MAX_MESHES);

float single(double value) {
  return static_cast<float>(value);
}

kernels::EmitterParams emitterParams(const Emitter& emitter, double time) {
  return {.center = emitter.shape.anchorAt(time),
          .radius = single(emitter.radius()),
          .scalars = {emitter.fuel, emitter.oxygen, emitter.temperature, emitter.density},
          .velocity = emitter.velocity,
          .noise = single(emitter.noise),
          .seed = static_cast<uint32_t>(emitter.seed)};
}

// With its anchor at this point.
kernels::ObstacleParams shapeParams(const Shape& shape, Vec3 anchor, Vec3 velocity,
                                    const MeshAtlas& meshes) {
  // A sphere is a box without size, widened by its radius.
  Box ends{anchor - shape.size / 2.0, anchor + shape.size / 2.0};
  if (shape.from != shape.to)
    ends = {shape.from + (anchor - shape.anchor()), shape.to + (anchor - shape.anchor())};
  if (shape.field) ends = {anchor + shape.field->box().low, anchor + shape.field->box().high};
  return {.a = ends.low,
          .radius = single(shape.radius),
          .b = ends.high,
          .kind = shape.field                     ? KIND_FIRST_MESH + meshes.indexOf(shape)
                  : shape.kind == ShapeKind::cone ? KIND_CONE
                                                  : KIND_PRIMITIVE,
          .velocity = {velocity, 0}};
}

void placeShapes(const Scene& scene, double time, kernels::SceneParams& params) {
  const MeshAtlas meshes(scene);
  for (size_t i = 0; i < meshes.fields.size(); ++i) params.meshPlaces[i] = meshes.placeOf(i);
  for (size_t i = 0; i < scene.emitters.size(); ++i) {
    const Emitter& emitter = scene.emitters[i];
    const Box bounds = emitter.bounds(time, scene.dt);
    const Vec3 way = scene.dt * emitter.shape.velocityOver(time, scene.dt);
    params.emitters[i] = emitterParams(emitter, time);
    params.emitterShapes[i] = {
        shapeParams(emitter.shape, emitter.shape.anchorAt(time), way, meshes), bounds.low,
        single(emitter.edge()), bounds.high, emitter.sweepSteps(time, scene.dt)};
  }
  for (size_t i = 0; i < scene.obstacles.size(); ++i) {
    const Obstacle& obstacle = scene.obstacles[i];
    const Vec3 velocity = obstacle.velocityOver(time, scene.dt);
    const Vec3 start =
        obstacle.path.empty() ? obstacle.anchor() : obstacle.anchorAt(time) - time * velocity;
    params.obstacles[i] = shapeParams(obstacle, start, velocity, meshes);
  }
}

void aimCamera(const Setup& setup, kernels::SceneParams& params) {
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

kernels::SceneParams sceneParams(const Setup& setup, double time) {
  const Scene& scene = setup.scene;
  const Air& air = scene.initial;
  kernels::SceneParams params{
      .initialScalars = {air.fuel, air.oxygen, air.temperature, air.density},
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
      .exposure = single(setup.render.exposure),
      .wind = scene.forces.wind,
      .windShare = single(-std::expm1(-scene.forces.drag * scene.dt)),
      .sootKept = single(std::exp(-scene.combustion.dissipation * scene.dt))};
  aimCamera(setup, params);
  placeShapes(scene, time, params);
  return params;
}

}  // namespace pyro::explosion
