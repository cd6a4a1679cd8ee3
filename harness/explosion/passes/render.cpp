// The shadow volume and the frame.

#include <cmath>
#include "explosion/sim/world.hpp"

namespace pyro::explosion {
namespace {

shader::ShadowParams shadowParams(const World& world) {
  const Grid size = world.extent("shadow");
  return {.size = size,
          .steps = world.setup.render.shadowSteps,
          .texel = 1.0 / Vec3(size),
          .time = static_cast<float>(world.time())};
}

template <int Axis>
shader::ShadowParams blurParams(const World& world) {
  shader::ShadowParams params = shadowParams(world);
  const double cellSize = world.setup.scene.extent(world.setup.grid)[Axis] / params.size[Axis];
  const double sigma = world.setup.render.blur / cellSize;
  params.axis[Axis] = 1;
  params.sigma = static_cast<float>(std::max(sigma, 0.01));
  params.steps = static_cast<int>(std::min<double>(std::ceil(3 * sigma), params.size[Axis]));
  return params;
}

template <int Axis>
Pass blur(const char* name, gpu::Tuning fp32, gpu::Tuning fp16) {
  const auto coverage = [](const gpu::Tuning& chosen) {
    glm::ivec3 covered = chosen.group;
    covered[Axis] *= chosen.cells.x;
    return covered;
  };
  return {.name = name,
          .stage = stage::shadow,
          .enabled = [](const Setup& setup) { return setup.render.blur > 0; },
          .reads = {"shadow"},
          .writes = {"shadow"},
          .kernel = {.name = name,
                     .shader = "blur",
                     .fp32 = fp32,
                     .fp16 = fp16,
                     .space = {gpu::volumeGroups(), {{2, 1, 1}, {4, 1, 1}, {8, 1, 1}, {16, 1, 1}}},
                     .coverage = coverage},
          .params = blurParams<Axis>};
}

shader::RenderParams renderParams(const World& world) {
  const Setup& setup = world.setup;
  const double cellSize = setup.scene.cellSize(world.extent("scalars"));
  return {.pixels = setup.frameSize,
          .stepLength = static_cast<float>(cellSize / setup.render.samplesPerCell),
          .time = static_cast<float>(world.time()),
          .surfaceOffset = static_cast<float>(2 * setup.render.blur + 2 * cellSize),
          .writeRadiance = world.output == Output::frameAndRadiance};
}

}  // namespace

std::vector<Pass> renderPasses() {
  return {
      {.name = "soot",
       .stage = stage::shadow,
       .reads = {"scalars"},
       .writes = {"shadow"},
       .kernel = {.name = "soot",
                  .fp32 = {{8, 8, 8}},
                  .space = {gpu::volumeGroups(), gpu::cellBlocks()}},
       .params = shadowParams},
      {.name = "shadow_march",
       .stage = stage::shadow,
       .reads = {"shadow"},
       .writes = {"shadow"},
       .kernel = {.name = "shadow_march",
                  .fp32 = {{8, 8, 4}},
                  .fp16 = {{128, 1, 1}},
                  .space = {gpu::volumeGroups()}},
       .params = shadowParams},
      blur<0>("blur_x", {{16, 4, 2}, {2, 1, 1}}, {{8, 4, 4}, {4, 1, 1}}),
      blur<1>("blur_y", {{32, 2, 2}, {8, 1, 1}}, {{32, 2, 2}, {16, 1, 1}}),
      blur<2>("blur_z", {{32, 4, 1}, {8, 1, 1}}, {{32, 2, 2}, {16, 1, 1}}),
      // Path n fetches 2^n samples at a time.
      {.name = "raymarch",
       .stage = stage::render,
       .reads = {"scalars", "shadow", "blackbody"},
       .writes = {"frame", "radiance"},
       .kernel =
           {.name = "raymarch",
            .fp32 = {{8, 8, 1}, {1, 1, 1}, 3},
            .fp16 = {{8, 4, 1}, {1, 1, 1}, 1},
            .space =
                {{{4, 8, 1}, {8, 4, 1}, {8, 8, 1}, {8, 16, 1}, {16, 8, 1}, {16, 16, 1}, {32, 4, 1}},
                 {{1, 1, 1}},
                 4}},
       .params = renderParams},
  };
}

}  // namespace pyro::explosion
