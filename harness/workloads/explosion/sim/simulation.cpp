#include "explosion/sim/simulation.hpp"

#include "explosion/files/initial_fields.hpp"
#include "explosion/passes/binding.hpp"
#include "explosion/passes/common.hpp"
#include "explosion/scene/blackbody.hpp"
#include "explosion/scene/meshes.hpp"

namespace pyro::explosion {
namespace {

// glow() as RGBA, from the ambient temperature upwards.
std::vector<float> glowTable() {
  std::vector<float> table;
  for (int entry = 0; entry < BLACKBODY_ENTRIES; ++entry) {
    const glm::vec3 colour = glow(ambientKelvin + entry * double{BLACKBODY_STEP_KELVIN});
    table.insert(table.end(), {colour.r, colour.g, colour.b, 0});
  }
  return table;
}

FieldNames fieldsWrittenBy(const Setup& setup) {
  FieldNames names;
  for (const PlannedPass& planned : planFrame(setup))
    names.insert(planned.pass->writes.begin(), planned.pass->writes.end());
  return names;
}

}  // namespace

Simulation::Simulation(gpu::Device& device, const Setup& setup, Output output, Tunings tunings,
                       shader::Origin shaders)
    : arena_(device),
      world_(arena_, setup, output, fieldsWrittenBy(setup),
             {device, setup.settings, !setup.scene.obstacles.empty(), std::move(tunings), shaders}),
      plan_(planFrame(setup)) {
  for (PlannedPass& planned : plan_) {
    if (planned.pass->kernel.isUsers)
      planned.pass = std::make_shared<Pass>(fittedToShader(*planned.pass, setup, device.shaders()));
  }
  world_.launch.setSwitch(SWITCH_SHAPES, setup.scene.hasRareShapes());
  world_.launch.setSwitch(SWITCH_WEATHER, setup.scene.hasWeather());
  world_.launch.setSwitch(SWITCH_SMOKE_MAP, std::ranges::any_of(plan_, [](const PlannedPass& each) {
                            return each.does({"map_smoke"});
                          }));
  if (const MeshAtlas meshes(world_.setup.scene); !meshes.fields.empty())
    gpu::uploadFloats(stream(), world_.meshes, meshes.distances().values);
  setRender(setup.render);
  if (output != Output::none) {
    static const std::vector<float> table = glowTable();
    world_.write(fieldNamed("blackbody"), table);
  }
  setInitialState();
}

void Simulation::setInitialState() {
  for (const Field& field : allFields()) {
    if (const BlockPool* pool = world_.poolOf(field.name)) pool->upload(stream());
  }
  if (world_.levels) {
    world_.levels->upload(stream());
    launchPass(world_, basicPass("choose_levels"));
    world_.moveToLatestTable("velocity");
  }
  // The velocity is still 0, so this takes no blocks unless the initial air needs them all.
  if (world_.setup.settings.isSparse()) launchPass(world_, basicPass("choose_blocks"));
  for (const Field& field : allFields()) {
    if (!field.initial) continue;
    const frame::Image& image = world_.image(field.name);
    fillField(world_.launch, image, field.initial(world_.setup), image.size);
    if (field.liesInLevels(world_.setup.settings))
      fillField(world_.launch, image, glm::vec4(0), Grid(FLOW_TEXELS));
    world_.moveToLatestTable(field.name);
  }
  world_.fillAirSlots();
  if (world_.setup.scene.initial.comesFromFiles()) loadInitialFields();
  markSolids(world_);
  world_.domain.initialize(world_.launch);
  if (world_.domain.hasSolids()) fillSolids();
  if (world_.has("face_velocity")) launchPass(world_, basicPass("stagger"));
  if (world_.setup.settings.isStaggered()) projectInitialFlow();
}

void Simulation::loadInitialFields() {
  const InitialFields& fields = initialFieldsOf(world_.setup);
  writeScalars(world_, fields.scalars);
  if (!world_.levels) return world_.write(fieldNamed("velocity"), fields.velocity);
  gpu::Arena arena(world_.launch.device());
  const frame::Image dense =
      arena.image(world_.velocitySetup.grid, world_.image("velocity").format);
  gpu::uploadFloats(stream(), dense, fields.velocity);
  copyIntoLevels(world_, dense, arena.image(Grid(1), {1}));
}

// Air that starts out flowing into a wall or an obstacle would pile up its soot in the first step.
void Simulation::projectInitialFlow() {
  const Scene& scene = world_.setup.scene;
  if (!scene.obstaclesMove() && scene.initial.velocity == Vec3(0) &&
      !scene.initial.comesFromFiles())
    return;
  for (const char* pass : {"diverge_faces", "remove_mean", "solve", "project_faces"})
    record(basicPass(pass));
  world_.solver.pressure().clear(stream());
}

void Simulation::fillSolids() {
  if (!world_.setup.settings.storesApart()) return launchPass(world_, basicPass("fill_solids"));
  // In no time at all, these passes do nothing but fill the solids.
  world_.withoutTime([&] {
    for (const char* pass : {"react_scalars", "force_velocity"})
      launchPass(world_, basicPass(pass, world_.setup.settings));
  });
  if (!world_.levels) return;
  for (const char* pass : {"coarsen_levels", "pad_velocity"}) launchPass(world_, basicPass(pass));
}

gpu::Footprint Simulation::footprint(const Setup& setup, Output output) {
  gpu::Arena tally;
  const Resources resources(tally, setup, output, fieldsWrittenBy(setup));
  return tally.footprint();
}

void Simulation::record(const Pass& pass) {
  stream().setLabel(pass.stage, pass.name);
  launchPass(world_, pass);
  stream().setLabel();
}

void Simulation::step() {
  step([&](const PlannedPass& planned) { record(*planned.pass); });
}

void Simulation::step(const std::function<void(const PlannedPass&)>& recordPass) {
  for (int i = 0; i < world_.setup.settings.substeps; ++i) {
    ++world_.step;
    for (const PlannedPass& planned : plan_) {
      if (planned.pass->stage == stage::simulate) recordPass(planned);
    }
  }
}

void Simulation::stepTo(int target) {
  while (world_.wholeSteps() < target) step();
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
  world_.showScene(world_.setup);
}

double Simulation::rehearse(const Snapshot& state, int frames) {
  const BlockPool* pool = world_.poolOf("scalars");
  if (!pool) return 1;
  state.restore(world_);
  double share = 0;
  for (int i = 0; i < frames; ++i) {
    frame();
    share += pool->activeShare(stream()) / frames;
  }
  world_.isRehearsed = true;
  return share;
}

uint64_t Simulation::peakBytes() const {
  return footprint(world_.setup, Output::frame).bytes + world_.grownBytes;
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
