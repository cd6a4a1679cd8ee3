#include "explosion/sim/simulation.hpp"

#include "explosion/passes/binding.hpp"
#include "explosion/passes/common.hpp"
#include "explosion/scene/blackbody.hpp"
#include "explosion/sim/scene_params.hpp"

namespace pyro::explosion {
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

Snapshot::Snapshot(gpu::Arena& arena, const Setup& setup) {
  for (const Field& field : allFields()) {
    if (field.role == Field::Role::state)
      fields[field.name] = arena.image(field.extent(setup), field.format(setup.settings));
  }
}

Simulation::Simulation(gpu::Device& device, const Setup& setup, Output output, gpu::Tunings tunings,
                       gpu::ShaderSet shaders)
    : arena_(device),
      world_(arena_, setup, output,
             {device, setup.settings, !setup.scene.obstacles.empty(), std::move(tunings), shaders}),
      plan_(planFrame(setup)) {
  for (PlannedPass& planned : plan_) {
    if (planned.pass->kernel.isUsers)
      planned.pass = std::make_shared<Pass>(fittedToShader(*planned.pass, setup, device.shaders()));
  }
  setRender(setup.render);
  if (output != Output::none) {
    static const std::vector<float> table = glowTable();
    world_.write(fieldNamed("blackbody"), table);
  }
  for (const Field& field : allFields()) {
    if (field.initial) fillField(world_.launch, world_.image(field.name), field.initial(setup));
  }
  markSolids(world_);
  world_.domain.initialize(world_.launch);
  if (world_.domain.hasSolids()) launchPass(world_, basicPass("fill_solids"));
}

gpu::Footprint Simulation::footprint(const Setup& setup, Output output) {
  gpu::Arena tally;
  const Resources resources(tally, setup, output);
  return tally.footprint();
}

void Simulation::record(const Pass& pass) {
  stream().setLabel(pass.stage, pass.name);
  launchPass(world_, pass);
  stream().setLabel();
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
  for (const auto& [name, copy] : snapshot.fields) {
    if (fieldNamed(name).storage == Field::Storage::solverArray) {
      world_.array(name).exportTo(world_.launch, copy);
    } else {
      copyField(world_.launch, world_.image(name), copy);
    }
  }
  snapshot.step = world_.step;
}

void Simulation::restore(const Snapshot& snapshot) {
  for (const auto& [name, copy] : snapshot.fields) {
    if (fieldNamed(name).storage == Field::Storage::solverArray) {
      world_.array(name).importFrom(world_.launch, copy);
    } else {
      copyField(world_.launch, copy, world_.image(name));
    }
  }
  world_.step = snapshot.step;
  if (!world_.setup.scene.obstaclesMove()) return;
  markSolids(world_);
  world_.domain.update(world_.launch);
}

Picture Simulation::picture() const {
  const glm::ivec2 size = world_.setup.frameSize;
  const auto pixels =
      gpu::download<uint32_t>(stream(), world_.buffer("frame"), cellCount({size, 1}));
  Picture picture(size.x, size.y);
  for (size_t i = 0; i < picture.bytes.size(); ++i) {
    picture.bytes[i] =
        static_cast<uint8_t>(pixels[i / Picture::channels] >> 8 * (i % Picture::channels));
  }
  return picture;
}

std::vector<glm::vec4> Simulation::radiance() const {
  return gpu::download<glm::vec4>(stream(), world_.buffer("radiance"),
                                  cellCount({world_.setup.frameSize, 1}));
}

}  // namespace pyro::explosion
