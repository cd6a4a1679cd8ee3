// The shadow volume and the frame.

#include <algorithm>
#include <cmath>

#include "sim/world.hpp"

namespace pyro::sim {
namespace {

using gpu::Kernel;

template <int Axis>
Kernel blurKernel(std::string_view name, gpu::Tuning fp32, gpu::Tuning fp16) {
  return {.name = name,
          .shader = "blur",
          .fp32 = fp32,
          .fp16 = fp16,
          .space = {gpu::volumeGroups(), {{2, 1, 1}, {4, 1, 1}, {8, 1, 1}, {16, 1, 1}}},
          .coverage = [](const gpu::Tuning& chosen) {
            glm::ivec3 covered = chosen.group;
            covered[Axis] *= chosen.cells.x;
            return covered;
          }};
}

const Kernel soot{
    .name = "soot", .fp32 = {{8, 8, 8}}, .space = {gpu::volumeGroups(), gpu::cellBlocks()}};
const Kernel shadowMarch{.name = "shadow_march",
                         .fp32 = {{8, 8, 4}},
                         .fp16 = {{128, 1, 1}},
                         .space = {gpu::volumeGroups()}};
const std::array blurs{blurKernel<0>("blur_x", {{16, 4, 2}, {2, 1, 1}}, {{8, 4, 4}, {4, 1, 1}}),
                       blurKernel<1>("blur_y", {{32, 2, 2}, {8, 1, 1}}, {{32, 2, 2}, {16, 1, 1}}),
                       blurKernel<2>("blur_z", {{32, 4, 1}, {8, 1, 1}}, {{32, 2, 2}, {16, 1, 1}})};
// Path n fetches 2^n samples at a time.
const Kernel raymarch{
    .name = "raymarch",
    .fp32 = {{8, 8, 1}, {1, 1, 1}, 3},
    .fp16 = {{8, 4, 1}, {1, 1, 1}, 1},
    .space = {{{4, 8, 1}, {8, 4, 1}, {8, 8, 1}, {8, 16, 1}, {16, 8, 1}, {16, 16, 1}, {32, 4, 1}},
              {{1, 1, 1}},
              4}};

shader::ShadowParams shadowParams(const World& world) {
  const Grid size = world.shadow.now.size;
  return {.size = size,
          .steps = world.setup.render.shadowSteps,
          .texel = 1.0 / Vec3(size),
          .time = static_cast<float>(world.time())};
}

void writeShadow(World& world, const Kernel& kernel, const gpu::Image& source,
                 const shader::ShadowParams& params) {
  world.launch({&kernel,
                params.size,
                {world.scene, source, world.shadow.next},
                params,
                source.bytes() + world.shadow.next.bytes()});
  world.shadow.swap();
}

void recordBlur(World& world, int axis) {
  shader::ShadowParams params = shadowParams(world);
  const double cellSize = world.setup.scene.extent(world.setup.grid)[axis] / params.size[axis];
  const double sigma = world.setup.render.blur / cellSize;
  params.axis[axis] = 1;
  params.sigma = static_cast<float>(std::max(sigma, 0.01));
  params.steps = static_cast<int>(std::min<double>(std::ceil(3 * sigma), params.size[axis]));
  writeShadow(world, blurs.at(static_cast<size_t>(axis)), world.shadow.now, params);
}

void recordRaymarch(World& world) {
  const Setup& setup = world.setup;
  const double cellSize = setup.scene.cellSize(setup.grid);
  const shader::RenderParams params{
      .pixels = setup.frameSize,
      .stepLength = static_cast<float>(cellSize / setup.render.samplesPerCell),
      .time = static_cast<float>(world.time()),
      .surfaceOffset = static_cast<float>(2 * setup.render.blur + 2 * cellSize),
      .writeRadiance = world.output == Output::frameAndRadiance};
  world.launch({&raymarch,
                {setup.frameSize, 1},
                {world.scene, world.scalars.now, world.shadow.now, world.glowTable, world.frame,
                 world.radiance},
                params,
                world.fieldBytes() + world.shadow.now.bytes() + world.frame.bytes});
}

}  // namespace

std::vector<Pass> renderPasses() {
  std::vector<Pass> passes{
      {.name = "soot",
       .stage = stage::shadow,
       .writes = {Data::shadow},
       .record =
           [](World& world) { writeShadow(world, soot, world.scalars.now, shadowParams(world)); }},
      {.name = "shadow_march",
       .stage = stage::shadow,
       .writes = {Data::shadow},
       .record = [](World& world) {
         writeShadow(world, shadowMarch, world.shadow.now, shadowParams(world));
       }}};
  for (int axis = 0; axis < 3; ++axis) {
    passes.push_back({.name = blurs.at(static_cast<size_t>(axis)).name,
                      .stage = stage::shadow,
                      .writes = {Data::shadow},
                      .enabled = [](const Setup& setup) { return setup.render.blur > 0; },
                      .record = [axis](World& world) { recordBlur(world, axis); }});
  }
  passes.push_back({.name = "raymarch",
                    .stage = stage::render,
                    .writes = {Data::frame},
                    .record = recordRaymarch});
  return passes;
}

}  // namespace pyro::sim
