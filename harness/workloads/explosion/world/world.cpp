#include "explosion/world/world.hpp"

#include <glm/common.hpp>
#include "base/error.hpp"
#include "explosion/scene/meshes.hpp"
#include "explosion/world/scene_params.hpp"

namespace pyro::explosion {

using Storage = Field::Storage;

void copyField(const Launcher& launch, const frame::Image& source, const frame::Image& target) {
  static const Kernel kernel{.name = "copy_field", .fp32 = {{8, 8, 8}, {1, 1, 2}}};
  const Grid size = glm::min(source.size, target.size);
  launch({&kernel,
          size,
          {source, target},
          size,
          cellCount(size) * (source.format.texelBytes() + target.format.texelBytes())});
}

void fillField(const Launcher& launch, const frame::Image& target, glm::vec4 value, Grid size) {
  static const Kernel kernel{.name = "fill_field"};
  struct FillParams {
    glm::vec4 value;
    Grid size;
  };
  launch({&kernel,
          size,
          {target},
          FillParams{value, size},
          cellCount(size) * target.format.texelBytes()});
}

Resources::Resources(gpu::Arena& arena, const Setup& chosen, Output wanted,
                     const FieldNames& written)
    : setup(asSimulated(chosen.ofSubstep())),
      output(wanted),
      scene(arena.buffer(sizeof(kernels::SceneParams))),
      velocityScene(setup.settings.gridRatio() == 1 ? scene : arena.buffer(scene.bytes)),
      meshes(arena.image(MeshAtlas(setup.scene).size, {1})),
      domain(arena, setup.velocityGrid(), setup.scene.walls, SolidsPlan::of(setup.scene),
             setup.settings.solver),
      levels(setup.settings.isAdaptive() ? std::optional<FlowLevels>(std::in_place, arena, setup)
                                         : std::nullopt),
      solver(arena, domain, setup.settings, levels ? &*levels : nullptr),
      arena_(arena) {
  for (const Field& field : allFields()) {
    if (field.role == Field::Role::picture
            ? output != Output::none
            : field.isStateWith(setup.settings) || written.contains(field.name))
      allocate(field);
  }
  if (has("solid_contents")) weights.emplace(arena, setup.grid);
}

void Resources::allocate(const Field& field) {
  if (has(field.name)) return;
  Stored stored;
  Grid size = field.extent(setup);
  if (field.liesInBlocks(setup.settings)) {
    const auto share = field.on == Field::On::scalarsGrid ? setup.settings.poolShare : std::nullopt;
    pools_.try_emplace(field.on, arena_, setup, size, share);
  }
  if (const BlockPool* pool = atlasOf(field)) {
    size = pool->atlas();
    stored.table = pool->table();
  }
  if (!field.within.empty()) {
    allocate(fieldNamed(field.within));
    if (field.storage == Storage::image) stored = stored_.at(field.within);
  } else if (field.storage == Storage::packedPixels || field.storage == Storage::floatPixels) {
    stored.buffer = arena_.buffer(bytes(field.name));
  } else {
    stored.image = arena_.image(size, field.format(setup.settings));
    if (field.storage == Storage::imagePair) stored.other = arena_.image(size, stored.image.format);
  }
  stored_[field.name] = stored;
}

bool Resources::has(std::string_view field) const {
  const Storage storage = fieldNamed(field).storage;
  return storage == Storage::solverArray || storage == Storage::solidBits ||
         stored_.contains(field);
}

uint64_t Resources::bytes(std::string_view name) const {
  const Field& field = fieldNamed(name);
  const BlockPool* pool = poolOf(name);
  const uint64_t cells =
      field.liesInLevels(setup.settings) ? levels->cellsOf(ALL_LEVELS)
      : pool ? cellCount(Grid(BLOCK_TEXELS)) * static_cast<uint64_t>(pool->activeCount)
             : cellCount(field.extent(setup));
  switch (field.storage) {
    case Storage::lastChannel:
    case Storage::lookupTable:
      return 0;
    case Storage::solidBits:
      return domain.solidWords().bytes;
    case Storage::packedPixels:
      return cells * sizeof(uint32_t);
    case Storage::floatPixels:
      return output == Output::frameAndRadiance ? cells * sizeof(glm::vec4) : 0;
    default:
      return cells * field.format(setup.settings).texelBytes();
  }
}

frame::Binding Resources::binding(std::string_view field, frame::Filter filter) const {
  switch (fieldNamed(field).storage) {
    case Storage::solverArray:
      return array(field);
    case Storage::solidBits:
      return domain.solidWords();
    case Storage::packedPixels:
    case Storage::floatPixels:
      return buffer(field);
    default:
      return {image(field), filter};
  }
}

const Array& Resources::array(std::string_view field) const {
  return fieldNamed(field).role == Field::Role::state ? solver.pressure() : solver.rhs();
}

void Resources::flip(std::string_view field) {
  if (fieldNamed(field).storage != Storage::imagePair) return;
  Stored& pair = stored_.at(field);
  std::swap(pair.image, pair.other);
}

const BlockPool* Resources::poolOf(std::string_view field) const {
  const auto found = pools_.find(fieldNamed(field).on);
  return found == pools_.end() ? nullptr : &found->second;
}

BlockPool* Resources::poolOf(std::string_view field) {
  const auto found = pools_.find(fieldNamed(field).on);
  return found == pools_.end() ? nullptr : &found->second;
}

const BlockPool* Resources::atlasOf(const Field& field) const {
  if (field.storage != Storage::image && field.storage != Storage::imagePair) return nullptr;
  return field.liesInLevels(setup.settings) ? &levels->pool() : poolOf(field.name);
}

void Resources::bindFlow(Launch& dispatch) const {
  if (levels) levels->bind(dispatch, tableOf("velocity"));
}

void Resources::moveToLatestTable(std::string_view field) {
  if (const BlockPool* pool = atlasOf(fieldNamed(field))) stored_.at(field).table = pool->table();
}

void Resources::bindAsSource(std::string_view field, Launch& dispatch) const {
  if (const BlockPool* pool = poolOf(field)) pool->bindAsSource(dispatch, tableOf(field));
}

void Resources::bindSurroundings(Launch& dispatch) const {
  dispatch.bindings[BINDING_MESHES] = meshes;
  if (has("lamps")) dispatch.bindings[BINDING_LAMPS] = image("lamps");
  if (has("smoke_map")) dispatch.bindings[BINDING_SMOKE_MAP] = image("smoke_map");
}

void Resources::clearScratch(gpu::Stream& stream) const {
  solver.rhs().clear(stream);
  for (const auto& [name, stored] : stored_) {
    const Field& field = fieldNamed(name);
    if (stored.other.resource) stream.run(frame::Clear{stored.other});
    if (field.role == Field::Role::state || field.storage == Storage::lookupTable) continue;
    if (stored.image.resource) stream.run(frame::Clear{stored.image});
    if (stored.buffer.resource) stream.run(frame::Clear{stored.buffer});
  }
}

void World::showScene(const Setup& shown) {
  const auto show = [&](const frame::Buffer& buffer, const Setup& each) {
    const kernels::SceneParams params = sceneParams(each, time());
    launch.stream().run(frame::Update{buffer, frame::asBytes(params)});
  };
  show(scene, shown);
  if (shown.settings.gridRatio() > 1) show(velocityScene, shown.ofVelocity());
  shownStep_ = step;
}

void World::followPaths() {
  if (hasPaths_ && shownStep_ != step) showScene(setup);
}

kernels::StepParams World::stepParams(Grid size) const {
  const Scene& physics = size == setup.grid ? setup.scene : velocitySetup.scene;
  uint32_t active = 0;
  for (size_t i = 0; i < physics.emitters.size(); ++i) {
    if (isActive(physics.emitters[i])) active |= 1U << i;
  }
  return {.size = size,
          .activeEmitters = active,
          .texel = 1.0 / Vec3(size),
          .time = static_cast<float>(time()),
          .cellsPerSpeed = static_cast<float>(physics.dt / physics.cellSize(size)),
          .velocityTexel = 1.0 / Vec3(setup.settings.gridRatio() * velocitySetup.grid),
          .roundingSeed = roundingSeed,
          .scalarsSize = setup.grid};
}

void World::tryWithoutEmitters(const std::function<void()>& work) {
  const auto before = stored_;
  emits_ = false;
  work();
  emits_ = true;
  stored_ = before;
}

void World::withoutTime(const std::function<void()>& work) {
  Setup still = setup;
  still.scene.dt = 0;
  showScene(still);
  work();
  showScene(setup);
}

std::vector<float> World::read(const Field& field) const {
  gpu::Stream& stream = launch.stream();
  const Grid size = field.extent(setup);
  if (const BlockPool* pool = poolOf(field.name)) {
    return denseFromAtlas(gpu::downloadFloats(stream, image(field.name)), pool->atlas(), size,
                          pool->slotsIn(stream, tableOf(field.name)));
  }
  if (atlasOf(field)) return readLevels(field);
  switch (field.storage) {
    case Storage::lastChannel:
      return channelsOf(read(fieldNamed(field.within)), 4, 3, 1);
    case Storage::solverArray:
      return array(field.name).download(stream).values;
    case Storage::solidBits: {
      const SolidBits solids = domain.solids(stream);
      return Volume<float>::from(size, [&](Cell cell) { return solids.has(cell); }).values;
    }
    case Storage::packedPixels: {
      const auto shades = gpu::download<uint8_t>(stream, buffer(field.name), 4 * cellCount(size));
      return {shades.begin(), shades.end()};
    }
    case Storage::floatPixels:
      return gpu::download<float>(stream, buffer(field.name), 4 * cellCount(size));
    default:
      return gpu::downloadFloats(stream, image(field.name));
  }
}

void World::write(const Field& field, const std::vector<float>& values) {
  if (const BlockPool* pool = poolOf(field.name)) {
    std::vector<float> texels = gpu::downloadFloats(launch.stream(), image(field.name));
    denseIntoAtlas(values, field.extent(setup), pool->slotsIn(launch.stream(), tableOf(field.name)),
                   pool->atlas(), texels);
    return gpu::uploadFloats(launch.stream(), image(field.name), texels);
  }
  if (atlasOf(field)) return writeLevels(field, values);
  Volume<float> cells;
  cells.grid = field.hostExtent(setup);
  cells.values = values;
  switch (field.storage) {
    case Storage::lastChannel: {
      std::vector<float> texels = read(fieldNamed(field.within));
      for (size_t i = 0; i < values.size(); ++i) texels[4 * i + 3] = values[i];
      return write(fieldNamed(field.within), texels);
    }
    case Storage::solverArray:
      return array(field.name).upload(launch.stream(), cells);
    case Storage::solidBits:
      return domain.setSolids(launch, SolidBits(cells.as<uint8_t>()));
    case Storage::packedPixels:
    case Storage::floatPixels:
      throw Error("only a pass can write {}", field.name);
    default:
      return gpu::uploadFloats(launch.stream(), image(field.name), values);
  }
}

}  // namespace pyro::explosion
