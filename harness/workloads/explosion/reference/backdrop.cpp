// What lies behind the volume, and how light becomes the levels of a pixel.

#include <glm/geometric.hpp>

#include <cmath>
#include <numbers>

#include "explosion/reference/rays.hpp"
#include "explosion/scene/blackbody.hpp"
#include "shared/params.h"

namespace pyro::explosion::reference {
namespace {

double extinctionOf(const State& state) {
  return state.setup.render.absorption + state.setup.render.scattering;
}

Vec3 fireLight(const State& state, Vec3 point, Vec3 normal) {
  Vec3 light(0);
  if (!state.setup.render.ground) return light;
  const double area = extentOf(state).x * extentOf(state).z / (LAMPS_ACROSS * LAMPS_ACROSS);
  forEachCell({LAMPS_ACROSS, LAMPS_ACROSS, 1}, [&](Cell lamp) {
    const Vec3 towards =
        Vec3(state.lamps[lamp + Cell(0, 0, 1)]) / std::max(state.lamps[lamp].r, 1e-20) - point;
    light += Vec3(state.lamps[lamp]) * std::max(glm::dot(normal, towards), 0.0) /
             std::pow(glm::dot(towards, towards) + area, 1.5);
  });
  return light / std::numbers::pi;
}

Vec3 colourOfObstacle(const State& state, const Obstacle& obstacle, Vec3 point) {
  Vec3 normal(0);
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 nudge = (obstacle.isTraced() ? state.cellSize() / 2 : 1e-6) *
                       Vec3(neighbourAcross(Cell(0), 2 * axis + 1));
    normal[axis] =
        obstacle.gap(point + nudge, state.time()) - obstacle.gap(point - nudge, state.time());
  }
  normal = glm::normalize(normal);
  const Light& light = state.setup.scene.light;
  const double clearance = 2 * (state.setup.render.blur + state.cellSize());
  const double direct = light.intensity *
                        sampleAt(state, state.shadow, point + clearance * normal) *
                        std::max(0.0, -glm::dot(normal, glm::normalize(light.direction)));
  return Vec3(0.55, 0.6, 0.62) *
         (light.ambient * (1.5 + normal.y / 2) + direct + fireLight(state, point, normal));
}

Vec3 colourOfGround(const State& state, Vec3 point, Vec3 sky) {
  const Light& light = state.setup.scene.light;
  const Ray toSun{point, -glm::normalize(light.direction)};
  const auto [enter, leave] = insideBox(state, toSun);
  const double stride = (leave - enter) / GROUND_SHADOW_STEPS;
  double column = 0;
  for (int i = 0; stride > 0 && i < GROUND_SHADOW_STEPS; ++i)
    column +=
        stride * sampleAt(state, state.scalars, toSun.at(enter + (i + 0.5) * stride))[density];
  const double sun = firstHit(state, toSun).obstacle ? 0
                                                     : std::max(toSun.direction.y, 0.0) *
                                                           std::exp(-extinctionOf(state) * column);
  const Vec3 lit = light.ambient + light.intensity * sun + fireLight(state, point, {0, 1, 0});
  const Vec3 extent = extentOf(state);
  const double away = std::hypot(point.x - extent.x / 2, point.z - extent.z / 2) /
                      (4 * std::max(extent.x, extent.z));
  return glm::mix(sky, Vec3(0.26, 0.23, 0.19) * lit, std::exp(-away * away));
}

Vec3 colourBehind(const State& state, Cell pixel) {
  const Ray ray = viewRay(state, pixel);
  const Hit hit = firstHit(state, ray);
  const Vec3 sky = glm::mix(Vec3(0.045, 0.075, 0.15), Vec3(0.13, 0.16, 0.22),
                            (pixel.y + 0.5) / state.setup.frameSize.y);
  const double toGround = -ray.origin.y / ray.direction.y;
  if (state.setup.render.ground && ray.origin.y > 0 && ray.direction.y < 0 &&
      (!hit.obstacle || toGround < hit.distance))
    return colourOfGround(state, ray.at(toGround), sky);
  return hit.obstacle ? colourOfObstacle(state, *hit.obstacle, ray.at(hit.distance)) : sky;
}

double toned(double light, ToneMap map) {
  if (map == ToneMap::exponential) return 1 - std::exp(-light);
  const double exposed = std::log1p(2 * light * (light + 0.01) / (light + 0.03));
  return exposed / std::sqrt(4.5 + exposed * exposed);
}

}  // namespace

void gatherGlow(State& state) {
  constexpr int columns = GLOW_SAMPLES / LAMPS_ACROSS;
  const Vec3 piece = extentOf(state) / double{GLOW_SAMPLES};
  state.lamps = Volume<Vec4>({LAMPS_ACROSS, LAMPS_ACROSS, 2}, Vec4(0));
  forEachCell({GLOW_SAMPLES, GLOW_SAMPLES, 1}, [&](Cell column) {
    double passed = 1;
    for (int i = 0; i < GLOW_SAMPLES && extinctionOf(state) > 0; ++i) {
      const Vec3 point = (Vec3(column.x, i, column.y) + 0.5) * piece;
      const Vec4 gas = sampleAt(state, state.scalars, point);
      const double taken = passed * -std::expm1(-extinctionOf(state) * gas[density] * piece.y);
      const Vec3 light = taken * piece.x * piece.z * state.setup.render.absorption /
                         extinctionOf(state) * glow(ambientKelvin + gas[temperature]);
      state.lamps[column / columns] += Vec4(light, 0);
      state.lamps[column / columns + Cell(0, 0, 1)] += Vec4(light.r * point, 0);
      passed -= taken;
    }
  });
}

Volume<Vec3> toneMap(const State& state) {
  const RenderSettings& render = state.setup.render;
  return Volume<Vec3>::from(state.radiance.grid, [&](Cell pixel) {
    const Vec4 volume = state.radiance[pixel];
    Vec3 colour = render.exposure * (Vec3(volume) + volume.w * colourBehind(state, pixel));
    for (int i = 0; i < 3; ++i) {
      const double linear = toned(colour[i], render.toneMap);
      colour[i] = linear > 0.0031308 ? 1.055 * std::pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
    }
    if (render.dithers())
      colour += Vec3(latticeValues(pixel, 0) + latticeValues(pixel + Cell(0, 0, 1), 0)) / 510.0;
    return glm::clamp(colour, 0.0, 1.0);
  });
}

}  // namespace pyro::explosion::reference
