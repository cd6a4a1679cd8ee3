#include "sim/simulation.hpp"

#include "base/system.hpp"
#include "scenario/blackbody.hpp"
#include "sim/passes/common.hpp"
#include "sim/scene_params.hpp"

namespace pyro::sim {
namespace {

const gpu::Kernel copyKernel{.name = "copy_field", .fp32 = {{8, 8, 8}, {1, 1, 2}}};
const gpu::Kernel fillKernel{.name = "fill_field"};

void fillField(const Launcher& launch, const gpu::Image& target, glm::vec4 value) {
  struct FillParams {
    glm::vec4 value;
    Grid size;
  };
  launch({&fillKernel, target.size, {target}, FillParams{value, target.size}, target.bytes()});
}

// glow() as RGBA, from the ambient temperature upwards.
std::vector<float> glowTable() {
  std::vector<float> table;
  for (int entry = 0; entry < BLACKBODY_ENTRIES; ++entry) {
    const glm::vec3 colour = glow(ambientKelvin + entry * double{BLACKBODY_STEP_KELVIN});
    table.insert(table.end(), {colour.r, colour.g, colour.b, 0});
  }
  return table;
}

}  // namespace

Simulation::Simulation(gpu::Device& device, const Setup& setup, Output output, gpu::Tunings tunings,
                       gpu::ShaderSet shaders)
    : arena_(device),
      world_(arena_, setup, output,
             {device, setup.settings, !setup.scene.obstacles.empty(), std::move(tunings), shaders}),
      plan_(planFrame(setup)) {
  setRender(setup.render);
  if (output != Output::none) {
    static const std::vector<float> table = glowTable();
    gpu::uploadFloats(stream(), world_.glowTable, table);
  }
  const Air& air = setup.scene.initial;
  fillField(world_.launch, world_.velocity.now, {air.velocity, 0});
  fillField(world_.launch, world_.scalars.now,
            {air.fuel, air.oxygen, air.temperature, air.density});
  markSolids(world_);
  world_.domain.initialize(world_.launch);
  if (world_.domain.hasSolids()) fillSolids(world_);
}

gpu::Footprint Simulation::footprint(const Setup& setup, Output output) {
  gpu::Arena tally;
  const Resources resources(tally, setup, output);
  return tally.footprint();
}

void Simulation::record(const Pass& pass) {
  stream().setLabel({pass.stage, pass.name});
  pass.record(world_);
  stream().setLabel({});
}

void Simulation::step() {
  ++world_.step;
  for (const PlannedPass& planned : plan_) {
    if (planned.pass->stage == stage::simulate) record(*planned.pass);
  }
}

void Simulation::stepTo(int target) {
  while (world_.step < target) step();
}

void Simulation::render() {
  for (const PlannedPass& planned : plan_) {
    if (planned.pass->stage != stage::simulate) record(*planned.pass);
  }
}

void Simulation::frame() {
  step();
  render();
}

TimedFrame Simulation::timedFrame(gpu::Granularity granularity) {
  // A GPU that waits this long for the host, as over many checks of a residual, may lower its
  // clock.
  constexpr double longWaitMs = 2;
  stream().finish();
  const Stopwatch elapsed;
  TimedFrame timed{stream().timed(granularity, [&] { frame(); }), 1e3 * elapsed.seconds(),
                   world_.lastSolve.iterations};
  if (timed.wallMs - gpu::totalMs(timed.spans) > longWaitMs) world_.launch.device().wake();
  return timed;
}

void Simulation::setRender(const RenderSettings& render) {
  world_.setup.render = render;
  const shader::SceneParams params = sceneParams(world_.setup);
  stream().write(world_.scene, std::as_bytes(std::span(&params, 1)));
}

void copyField(const Launcher& launch, const gpu::Image& source, const gpu::Image& target) {
  launch(
      {&copyKernel, source.size, {source, target}, source.size, source.bytes() + target.bytes()});
}

void Simulation::save(Snapshot& snapshot) {
  copyField(world_.launch, world_.velocity.now, snapshot.velocity);
  copyField(world_.launch, world_.scalars.now, snapshot.scalars);
  world_.solver.pressure().exportTo(world_.launch, snapshot.pressure);
  snapshot.step = world_.step;
}

void Simulation::restore(const Snapshot& snapshot) {
  copyField(world_.launch, snapshot.velocity, world_.velocity.now);
  copyField(world_.launch, snapshot.scalars, world_.scalars.now);
  world_.solver.pressure().importFrom(world_.launch, snapshot.pressure);
  world_.step = snapshot.step;
  if (!world_.setup.scene.obstaclesMove()) return;
  markSolids(world_);
  world_.domain.update(world_.launch);
}

Picture Simulation::picture() const {
  const glm::ivec2 size = world_.setup.frameSize;
  const auto pixels = gpu::download<uint32_t>(stream(), world_.frame, cellCount({size, 1}));
  Picture picture(size.x, size.y);
  for (size_t i = 0; i < picture.bytes.size(); ++i) {
    picture.bytes[i] =
        static_cast<uint8_t>(pixels[i / Picture::channels] >> 8 * (i % Picture::channels));
  }
  return picture;
}

std::vector<glm::vec4> Simulation::radiance() const {
  return gpu::download<glm::vec4>(stream(), world_.radiance,
                                  cellCount({world_.setup.frameSize, 1}));
}

}  // namespace pyro::sim
