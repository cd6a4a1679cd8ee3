// The shadow volume and the light that reaches the camera.

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/state.hpp"
#include "scenario/blackbody.hpp"

namespace pyro::reference {
namespace {

struct Ray {
  Vec3 origin;
  Vec3 direction;

  Vec3 at(double distance) const { return origin + distance * direction; }
};

Vec3 extentOf(const State& state) {
  return state.setup.scene.extent(state.setup.grid);
}

template <class T>
T sampleAt(const State& state, const Volume<T>& field, Vec3 metres) {
  return sample(field, metres / extentOf(state) * Vec3(field.grid));
}

// The part of a ray that is inside the box. There is none if first >= second.
std::pair<double, double> insideBox(const State& state, const Ray& ray) {
  double enter = 0;
  double leave = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    const double low = -ray.origin[axis] / ray.direction[axis];
    const double high = (extentOf(state)[axis] - ray.origin[axis]) / ray.direction[axis];
    enter = std::max(enter, std::min(low, high));
    leave = std::min(leave, std::max(low, high));
  }
  return {enter, leave};
}

// Where a ray first is in an obstacle, found by small steps, or `to`.
double firstSolid(const State& state, const Ray& ray, double from, double to) {
  const Scene& scene = state.setup.scene;
  const double stride = state.cellSize() / 32;
  for (int i = 0; !scene.obstacles.empty() && from + i * stride < to; ++i) {
    const auto holds = [&](const Obstacle& each) {
      return each.holds(ray.at(from + i * stride), state.time());
    };
    if (std::ranges::any_of(scene.obstacles, holds)) return from + std::max(0.0, i - 0.5) * stride;
  }
  return to;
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

}  // namespace

void extractSoot(State& state) {
  const Setup& setup = state.setup;
  const Grid size = setup.settings.shadow == Shadow::half ? (setup.grid + 1) / 2 : setup.grid;
  state.shadow = Scalar::from(size, [&](Cell cell) {
    return sampleAt(state, state.scalars,
                    (Vec3(cell) + 0.5) / Vec3(size) * extentOf(state))[density];
  });
}

void marchShadow(State& state) {
  const RenderSettings& render = state.setup.render;
  const Scalar soot = state.shadow;
  state.shadow = Scalar::from(soot.grid, [&](Cell cell) {
    const Ray ray{(Vec3(cell) + 0.5) / Vec3(soot.grid) * extentOf(state),
                  -glm::normalize(state.setup.scene.light.direction)};
    const double length = insideBox(state, ray).second;
    // An obstacle outside the box casts its shadow too.
    const double reach = length + state.setup.scene.width;
    if (firstSolid(state, ray, 0, reach) < reach) return 0.0;
    double column = 0;
    for (int i = 0; i < render.shadowSteps; ++i) {
      const double stride = length / render.shadowSteps;
      column += sampleAt(state, soot, ray.at((i + 0.5) * stride)) * stride;
    }
    return std::exp(-(render.absorption + render.scattering) * column);
  });
}

void blurShadow(State& state, int axis) {
  const Scalar sharp = state.shadow;
  const double sigma = state.setup.render.blur / (extentOf(state)[axis] / sharp.grid[axis]);
  const int radius = static_cast<int>(std::min<double>(std::ceil(3 * sigma), sharp.grid[axis]));
  state.shadow = Scalar::from(sharp.grid, [&](Cell cell) {
    double sum = 0;
    double weights = 0;
    for (int offset = -radius; offset <= radius; ++offset) {
      Cell source = cell;
      source[axis] += offset;
      const double weight = std::exp(-offset * offset / (2 * sigma * sigma));
      sum += weight * clamped(sharp, source);
      weights += weight;
    }
    return sum / weights;
  });
}

void marchRays(State& state) {
  const RenderSettings& render = state.setup.render;
  const Light& light = state.setup.scene.light;
  const double extinction = render.absorption + render.scattering;
  state.radiance = Volume<Vec4>::from({state.setup.frameSize, 1}, [&](Cell pixel) {
    const Ray ray = viewRay(state, pixel);
    const auto [enter, leave] = insideBox(state, ray);
    const double length = firstSolid(state, ray, enter, leave) - enter;
    const double stride = state.cellSize() / render.samplesPerCell;
    Vec3 radiance(0);
    double transmittance = 1;
    for (int i = 0; i * stride < length && extinction > 0; ++i) {
      const double piece = std::min(stride, length - i * stride);
      const Vec3 point = ray.at(enter + i * stride + piece / 2);
      const Vec4 gas = sampleAt(state, state.scalars, point);
      const double lit = light.ambient + light.intensity * sampleAt(state, state.shadow, point);
      const Vec3 source =
          render.absorption * glow(ambientKelvin + gas[temperature]) + render.scattering * lit;
      const double passed = std::exp(-extinction * gas[density] * piece);
      radiance += transmittance * (1 - passed) * source / extinction;
      transmittance *= passed;
    }
    return Vec4(radiance, transmittance);
  });
}

}  // namespace pyro::reference
