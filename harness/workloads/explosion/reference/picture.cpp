// The shadow volume and the light that reaches the camera.

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

#include "explosion/reference/rays.hpp"
#include "explosion/scene/blackbody.hpp"

namespace pyro::explosion::reference {

void extractSoot(State& state) {
  const Grid size = state.setup.shadowGrid();
  state.shadow = Scalar::from(size, [&](Cell cell) {
    return sampleAt(state, state.scalars,
                    (Vec3(cell) + 0.5) / Vec3(size) * extentOf(state))[density];
  });
}

void mapSmoke(State& state) {
  const int side = SMOKE_MAP_CELLS >> static_cast<int>(state.setup.settings.shadow);
  state.smokeMap = Scalar::from((state.shadow.grid + side - 1) / side, [&](Cell block) {
    double most = 0;
    forEachCell(Grid(side + 2), [&](Cell offset) {
      most = std::max(most, clamped(state.shadow, block * side - 1 + offset));
    });
    return most;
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

}  // namespace pyro::explosion::reference
