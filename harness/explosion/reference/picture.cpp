// The shadow volume and the light that reaches the camera.

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "explosion/reference/state.hpp"
#include "explosion/scene/blackbody.hpp"

namespace pyro::explosion::reference {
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

// Where a ray is first in an obstacle, before `to`.
std::optional<double> entryInto(const State& state, const Obstacle& obstacle, const Ray& ray,
                                double to) {
  const double grazing = 2e-3 * state.cellSize();
  const double growth = state.ties.tips(Tie::grazingHit)    ? grazing
                        : state.ties.tips(Tie::grazingMiss) ? -grazing
                                                            : 0;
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

struct Hit {
  double distance = 0;
  const Obstacle* obstacle = nullptr;
};

// An obstacle outside the box counts too. Without one, the distance lies beyond the box.
Hit firstHit(const State& state, const Ray& ray) {
  Hit first{glm::length(ray.origin) + 2 * glm::length(extentOf(state))};
  for (const Obstacle& obstacle : state.setup.scene.obstacles) {
    if (const auto distance = entryInto(state, obstacle, ray, first.distance))
      first = {*distance, &obstacle};
  }
  return first;
}

Vec3 colourOfObstacle(const State& state, const Obstacle& obstacle, Vec3 point) {
  Vec3 normal(0);
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 nudge = 1e-6 * Vec3(neighbourAcross(Cell(0), 2 * axis + 1));
    normal[axis] =
        obstacle.gap(point + nudge, state.time()) - obstacle.gap(point - nudge, state.time());
  }
  normal = glm::normalize(normal);
  const Light& light = state.setup.scene.light;
  const double clearance = 2 * (state.setup.render.blur + state.cellSize());
  const double direct = light.intensity *
                        sampleAt(state, state.shadow, point + clearance * normal) *
                        std::max(0.0, -glm::dot(normal, glm::normalize(light.direction)));
  return Vec3(0.55, 0.6, 0.62) * (light.ambient * (1.5 + normal.y / 2) + direct);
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
  const Grid size = state.setup.shadowGrid();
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
    if (firstHit(state, ray).obstacle) return 0.0;
    double column = 0;
    for (int i = 0; i < render.shadowSteps; ++i) {
      const double stride = length / render.shadowSteps;
      column += sampleAt(state, soot, ray.at((i + 0.5) * stride)) * stride;
    }
    return std::exp(-(render.absorption + render.scattering) * column);
  });
}

// Each cell takes the ray that passes nearest to its centre, of those that start at the centres of
// the lit plane and its continuation.
void sweepShadow(State& state) {
  const RenderSettings& render = state.setup.render;
  const Scalar soot = state.shadow;
  const Vec3 cellSize = extentOf(state) / Vec3(soot.grid);
  const Vec3 direction = state.setup.scene.light.direction / cellSize;
  const Vec3 sizes = glm::abs(direction);
  const double most = std::max({sizes.x, sizes.y, sizes.z});
  const int axis = sizes.x == most ? 0 : sizes.y == most ? 1 : 2;
  const Vec3 stride = glm::round(direction / most * 65536.0) / 65536.0;
  const auto nearestCell = [&](int plane) {
    return Cell(glm::floor(stride * static_cast<double>(plane) + 0.5));
  };
  state.shadow = Scalar::from(soot.grid, [&](Cell cell) {
    const Ray ray{(Vec3(cell) + 0.5) * cellSize,
                  -glm::normalize(state.setup.scene.light.direction)};
    if (firstHit(state, ray).obstacle) return 0.0;
    const int own = stride[axis] > 0 ? cell[axis] : soot.grid[axis] - 1 - cell[axis];
    const Cell start = cell - nearestCell(own);
    double column = 0;
    for (int plane = own; plane >= 0 && contains(soot.grid, start + nearestCell(plane)); --plane)
      column += sample(soot, Vec3(start) + 0.5 + stride * static_cast<double>(plane)) *
                (plane == own ? 0.5 : 1);
    return std::exp(-(render.absorption + render.scattering) * column *
                    glm::length(stride * cellSize));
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
    const double length = std::min(leave, firstHit(state, ray).distance) - enter;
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

Volume<Vec3> toneMap(const State& state) {
  return Volume<Vec3>::from(state.radiance.grid, [&](Cell pixel) {
    const Ray ray = viewRay(state, pixel);
    const Hit hit = firstHit(state, ray);
    const double downwards = (pixel.y + 0.5) / state.setup.frameSize.y;
    const Vec3 behind = hit.obstacle
                            ? colourOfObstacle(state, *hit.obstacle, ray.at(hit.distance))
                            : glm::mix(Vec3(0.045, 0.075, 0.15), Vec3(0.13, 0.16, 0.22), downwards);
    const Vec4 volume = state.radiance[pixel];
    Vec3 colour = 1.0 - glm::exp(-state.setup.render.exposure * (Vec3(volume) + volume.w * behind));
    for (int i = 0; i < 3; ++i) {
      colour[i] =
          colour[i] > 0.0031308 ? 1.055 * std::pow(colour[i], 1 / 2.4) - 0.055 : 12.92 * colour[i];
    }
    return colour;
  });
}

}  // namespace pyro::explosion::reference
