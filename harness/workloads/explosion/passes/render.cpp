// The shadow volume and the frame.

#include <cmath>
#include <glm/geometric.hpp>
#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

kernels::ShadowParams shadowParams(const World& world) {
  const Grid size = world.extent("shadow");
  return {.size = size,
          .steps = world.setup.render.shadowSteps,
          .texel = 1.0 / Vec3(size),
          .time = static_cast<float>(world.time())};
}

template <int Axis>
kernels::ShadowParams blurParams(const World& world) {
  kernels::ShadowParams params = shadowParams(world);
  const double cellSize = world.setup.scene.extent(world.setup.grid)[Axis] / params.size[Axis];
  const double sigma = world.setup.render.blur / cellSize;
  params.axis[Axis] = 1;
  params.sigma = static_cast<float>(std::max(sigma, 0.01));
  params.steps = static_cast<int>(std::min<double>(std::ceil(3 * sigma), params.size[Axis]));
  return params;
}

template <int Axis>
Pass blur(const char* name, Tuning fp32, Tuning fp16) {
  const auto coverage = [](const Tuning& chosen) {
    glm::ivec3 covered = chosen.group;
    covered[Axis] *= chosen.cells.x;
    return covered;
  };
  return {.name = name,
          .stage = stage::shadow,
          .enabled = [](const Setup& setup) { return setup.render.blur > 0; },
          .reads = {"shadow"},
          .writes = {"shadow"},
          .onCpu = {[](reference::State& state) { reference::blurShadow(state, Axis); }},
          .kernel = {.name = name,
                     .shader = "blur",
                     .fp32 = fp32,
                     .fp16 = fp16,
                     .space = {volumeGroups(), {{2, 1, 1}, {4, 1, 1}, {8, 1, 1}, {16, 1, 1}}},
                     .coverage = coverage},
          .params = blurParams<Axis>};
}

// A group that is one thread long on the blur's axis.
SearchSpace blurSpaceInBlocks(int axis) {
  SearchSpace space{{}, {{4, 1, 1}, {8, 1, 1}, {16, 1, 1}}};
  for (const glm::ivec2 across : {glm::ivec2(8, 8), {16, 8}, {16, 4}, {8, 4}}) {
    space.groups.emplace_back(axis == 0 ? 1 : across.x,
                              axis == 0   ? across.x
                              : axis == 1 ? 1
                                          : across.y,
                              axis == 2 ? 1 : across.y);
  }
  return space;
}

// The rays advance a plane at a time along the axis that the light follows most.
kernels::ShadowParams sweepParams(const World& world) {
  kernels::ShadowParams params = shadowParams(world);
  const Vec3 cellSize = world.setup.scene.extent(world.setup.grid) / Vec3(params.size);
  const Vec3 direction = world.setup.scene.light.direction / cellSize;
  int axis = 0;
  for (const int other : {1, 2}) {
    if (std::abs(direction[other]) > std::abs(direction[axis])) axis = other;
  }
  const Vec3 stride = direction / std::abs(direction[axis]);
  params.steps = params.size[axis];
  params.axis[axis] = static_cast<int>(stride[axis]);
  params.drift = glm::round(stride * double{DRIFT_UNIT});
  params.stepLength = static_cast<float>(glm::length(stride * cellSize));
  return params;
}

void coverRays(const World& world, Launch& dispatch) {
  const kernels::ShadowParams params = sweepParams(world);
  dispatch.work = {params.size[params.axis.x != 0 ? 1 : 0], params.size[params.axis.z != 0 ? 1 : 2],
                   1};
  dispatch.groupCounts = {};
}

bool sweeps(const Setup& setup) {
  return setup.settings.shadowMethod == ShadowMethod::sweep;
}

kernels::RenderParams renderParams(const World& world) {
  const Setup& setup = world.setup;
  const double cellSize = setup.scene.cellSize(world.extent("scalars"));
  return {.pixels = setup.frameSize,
          .stepLength = static_cast<float>(cellSize / setup.render.samplesPerCell),
          .time = static_cast<float>(world.time()),
          .surfaceOffset = static_cast<float>(2 * setup.render.blur + 2 * cellSize),
          .writeRadiance = world.output == Output::frameAndRadiance};
}

// The map is made of the shadow's soot, so that must take in every cell, and come straight from
// `soot`.
bool mapsSmoke(const Setup& setup) {
  const Settings& settings = setup.settings;
  const auto isInTheWay = [&](const OwnPass& own) {
    const bool fusesSoot = std::ranges::count(own.replaces, "soot") > 0 && own.replaces.size() > 1;
    return std::ranges::count(settings.use, own.name) > 0 && (own.after == "soot" || fusesSoot);
  };
  const bool seesAll = settings.shadow == Shadow::full ||
                       (settings.shadow == Shadow::half && setup.grid % 2 == Grid(0));
  return !settings.isSparse() && seesAll && std::ranges::none_of(setup.passes, isInTheWay);
}

void chooseLook(const World& world, Launch& dispatch) {
  const RenderSettings& render = world.setup.render;
  dispatch.constants = shader::Constants()
                           .with(SWITCH_GROUND, render.ground)
                           .with(SWITCH_FILMIC, render.toneMap == ToneMap::filmic)
                           .with(SWITCH_DITHER, render.dithers());
  // The host does not know how much of the fields such rays must read.
  if (mapsSmoke(world.setup))
    dispatch.bytes = world.bytes("smoke_map") + world.bytes("frame") + world.bytes("radiance");
}

const Kernel chooseShadowKernel = choiceKernel("choose_shadow_blocks");

void chooseShadowBlocks(World& world) {
  BlockPool& pool = *world.poolOf("shadow");
  const kernels::RenderParams render = renderParams(world);
  const Grid reach(blurParams<0>(world).steps, blurParams<1>(world).steps,
                   blurParams<2>(world).steps);
  Launch dispatch{&chooseShadowKernel,
                  pool.blocks(),
                  {world.scene, {}, {}, pool.needs()},
                  kernels::ShadowBlockParams{reach, render.time, render.surfaceOffset},
                  world.tableOf("scalars").bytes};
  world.bindAsSource("scalars", dispatch);
  pool.bindAsOwn(dispatch);
  world.launch(dispatch);
  world.placeBlocks(pool);
}

}  // namespace

std::vector<Pass> renderPasses() {
  std::vector<Pass> passes{{.name = "choose_shadow_blocks",
                            .stage = stage::shadow,
                            .enabled = isSparse,
                            .params = shadowParams,
                            .record = chooseShadowBlocks}};
  // In blocks a kernel has other shapes, and so another name in a profile.
  const auto add = [&](Pass pass, SearchSpace spaceInBlocks, Tuning tuningInBlocks) {
    passes.push_back(onlyIf(std::not_fn(isSparse), pass));
    pass.kernel.name += "_sparse";
    pass.kernel.space = std::move(spaceInBlocks);
    pass.kernel.fp32 = pass.kernel.fp16 = tuningInBlocks;
    pass.kernel.hostPlansGroups = pass.stage == stage::shadow;
    passes.push_back(onlyIf(isSparse, pass));
  };
  add({.name = "soot",
       .stage = stage::shadow,
       .reads = {"scalars"},
       .writes = {"shadow"},
       .onCpu = {reference::extractSoot},
       .errors = {error_of::filtering},
       .kernel = {.name = "soot", .fp32 = {{8, 8, 8}}, .space = blockSpace()},
       .params = shadowParams},
      partsOfABlock({{1, 1, 1}, {1, 1, 2}, {1, 1, 4}}), {{8, 8, 2}, {1, 1, 2}});
  passes.push_back({.name = "map_smoke",
                    .stage = stage::shadow,
                    .enabled = mapsSmoke,
                    .reads = {"shadow"},
                    .writes = {"smoke_map"},
                    .onCpu = {reference::mapSmoke},
                    .kernel = {.name = "map_smoke",
                               .fp32 = {{128, 1, 1}},
                               .space = {{{32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}}},
                               .coverage = [](const Tuning&) { return Grid(1); },
                               .hostPlansGroups = true},
                    .params = shadowParams,
                    .adjust = [](const World& world, Launch& dispatch) {
                      dispatch.constants.set(CONSTANT_RATIO,
                                             1 << static_cast<int>(world.setup.settings.shadow));
                    }});
  add({.name = "shadow_march",
       .stage = stage::shadow,
       .enabled = std::not_fn(sweeps),
       .reads = {"shadow"},
       .writes = {"shadow"},
       .onCpu = {reference::marchShadow},
       .errors = {error_of::filtering},
       .ties = {Tie::grazingHit, Tie::grazingMiss},
       .kernel = {.name = "shadow_march",
                  .fp32 = {{8, 8, 4}},
                  .fp16 = {{128, 1, 1}},
                  .space = {volumeGroups()}},
       .params = shadowParams},
      partsOfABlock(), {{8, 8, 2}});
  // A thread fetches cells.x samples at a time.
  passes.push_back(
      {.name = "shadow_sweep",
       .stage = stage::shadow,
       .enabled = sweeps,
       .reads = {"shadow"},
       .writes = {"shadow"},
       .onCpu = {reference::sweepShadow},
       .errors = {error_of::filtering},
       .ties = {Tie::grazingHit, Tie::grazingMiss},
       .kernel = {.name = "shadow_sweep",
                  .fp32 = {{16, 2, 1}, {8, 1, 1}},
                  .space = {{{8, 4, 1}, {8, 8, 1}, {16, 2, 1}, {16, 4, 1}, {32, 1, 1}, {32, 4, 1}},
                            {{2, 1, 1}, {4, 1, 1}, {8, 1, 1}, {16, 1, 1}}},
                  .coverage = [](const Tuning& tuning) { return tuning.group; }},
       .params = sweepParams,
       .adjust = coverRays});
  add(blur<0>("blur_x", {{16, 4, 2}, {2, 1, 1}}, {{8, 4, 4}, {4, 1, 1}}), blurSpaceInBlocks(0),
      {{1, 8, 8}, {8, 1, 1}});
  add(blur<1>("blur_y", {{32, 2, 2}, {8, 1, 1}}, {{32, 2, 2}, {16, 1, 1}}), blurSpaceInBlocks(1),
      {{16, 1, 8}, {8, 1, 1}});
  add(blur<2>("blur_z", {{32, 4, 1}, {8, 1, 1}}, {{32, 2, 2}, {16, 1, 1}}), blurSpaceInBlocks(2),
      {{16, 8, 1}, {8, 1, 1}});
  // Path n fetches 2^n samples at a time.
  const SearchSpace rays{
      {{4, 8, 1}, {8, 4, 1}, {8, 8, 1}, {8, 16, 1}, {16, 8, 1}, {16, 16, 1}, {32, 4, 1}},
      {{1, 1, 1}},
      4};
  constexpr int columns = GLOW_SAMPLES / LAMPS_ACROSS;
  passes.push_back(
      {.name = "gather_glow",
       .stage = stage::render,
       .enabled = [](const Setup& setup) { return setup.render.ground; },
       .reads = {"scalars", "blackbody"},
       .writes = {"lamps"},
       .onCpu = {reference::gatherGlow},
       .errors = {error_of::filtering, error_of::colourTable},
       .kernel = {.name = "gather_glow", .fp32 = {{columns, columns, 1}}, .hostPlansGroups = true},
       .params = renderParams,
       .adjust =
           [](const World& world, Launch& dispatch) {
             dispatch.work = {GLOW_SAMPLES, GLOW_SAMPLES, 1};
             dispatch.bytes =
                 std::min(dispatch.bytes, 8 * cellCount(Grid(GLOW_SAMPLES)) *
                                              world.image("scalars").format.texelBytes());
           }});
  add({.name = "raymarch",
       .stage = stage::render,
       .reads = {"scalars", "shadow", "blackbody"},
       .writes = {"frame", "radiance"},
       .onCpu = {reference::marchRays},
       .errors = {error_of::filtering, error_of::colourTable},
       .ties = {Tie::grazingHit, Tie::grazingMiss},
       .kernel = {.name = "raymarch",
                  .fp32 = {{8, 8, 1}, {1, 1, 1}, 3},
                  .fp16 = {{8, 4, 1}, {1, 1, 1}, 3},
                  .space = rays},
       .params = renderParams,
       .adjust = chooseLook},
      rays, {{8, 8, 1}, {1, 1, 1}, 2});
  return passes;
}

}  // namespace pyro::explosion
