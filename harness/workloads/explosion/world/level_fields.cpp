// The fields of a world whose velocity is adaptive: their pads, and their way to the host and back.

#include "explosion/world/world.hpp"

namespace pyro::explosion {
namespace {

constexpr int padTexels = 3 * FLOW_CELLS * (FLOW_CELLS + 1) + 1;
const Kernel padKernel{
    .name = "pad_blocks",
    .fp32 = {{256, 1, 1}, {2, 1, 1}},
    .space = {{{64, 1, 1}, {128, 1, 1}, {256, 1, 1}}, {{1, 1, 1}, {2, 1, 1}, {4, 1, 1}}},
    .hostPlansGroups = true};
const Kernel flattenKernel{.name = "flatten_levels"};

}  // namespace

void World::placeLevels() {
  placeBlocks(levels->pool());
  levels->list(launch, step, isRehearsed);
}

void World::placeLevels(const Mask& wanted) {
  std::vector<uint32_t> needs(wanted.values.size());
  std::ranges::transform(wanted.values, needs.begin(),
                         [](uint8_t each) { return each ? BLOCK_WANTED : BLOCK_EMPTY; });
  gpu::upload(launch.stream(), levels->pool().needs(), needs);
  placeLevels();
}

void World::pad(std::string_view field) const {
  Launch dispatch{.kernel = &padKernel,
                  .bindings = {image(field), image(field)},
                  .bytes = 2 * bytes(field) * padTexels / cellCount(Grid(FLOW_CELLS))};
  levels->bind(dispatch, tableOf(field), tableOf(field));
  FlowLevels::cover(dispatch, launch, ALL_LEVELS, {padTexels, 1, 1});
  launch(dispatch);
}

void World::flatten(const Field& field, int channel, const frame::Image& target) const {
  const bool isArray = field.storage == Field::Storage::solverArray;
  // These are the numbers of flatten_levels.comp.
  if (isArray) channel = field.name == "pressure" ? 3 : 4;
  // The device's filter would round its results to FP16.
  Launch dispatch{.kernel = &flattenKernel,
                  .work = target.size,
                  .bindings = {image("velocity"), {}, array(isArray ? field.name : "rhs"), target},
                  .params = glm::uvec2(channel, setup.scene.walls.faces),
                  .bytes = bytes(field.name) + target.bytes(),
                  .constants = shader::Constants().with(SWITCH_MANUAL_FILTER, true)};
  bindFlow(dispatch);
  launch(dispatch);
}

std::vector<float> World::readFlat(const Field& field) const {
  if (!field.liesInLevels(setup.settings)) return read(field);
  gpu::Arena arena(launch.device());
  const frame::Image flat = arena.image(field.extent(setup), {1});
  const auto channels = static_cast<size_t>(field.channels);
  std::vector<float> texels(cellCount(flat.size) * channels);
  for (int channel = 0; channel < field.parts.front().channels; ++channel) {
    flatten(field, channel, flat);
    auto index = static_cast<size_t>(channel);
    for (const float value : gpu::downloadFloats(launch.stream(), flat))
      texels[std::exchange(index, index + channels)] = value;
  }
  return texels;
}

void World::forEachTexel(const Field& field,
                         const std::function<void(size_t, size_t)>& visit) const {
  const LevelShape& shape = levels->shape();
  const Volume<uint32_t> slots = levels->pool().slotsIn(launch.stream(), tableOf(field.name));
  shape.forEachStoredCell(slots, [&](int level, Cell cell) {
    const Cell place = placeOfSlot(slots[shape.inTable(level, cell / FLOW_CELLS)]);
    visit(indexIn(shape.stack(), shape.inStack(level, cell)),
          indexIn(image(field.name).size, place * FLOW_TEXELS + cell % FLOW_CELLS));
  });
}

std::vector<float> World::readLevels(const Field& field) const {
  const std::vector<float> texels = gpu::downloadFloats(launch.stream(), image(field.name));
  std::vector<float> values(4 * cellCount(levels->shape().stack()));
  forEachTexel(field, [&](size_t cell, size_t texel) {
    std::copy_n(&texels[4 * texel], 4, &values[4 * cell]);
  });
  return values;
}

void World::writeLevels(const Field& field, const std::vector<float>& values) {
  std::vector<float> texels(4 * cellCount(image(field.name).size));
  forEachTexel(field, [&](size_t cell, size_t texel) {
    std::copy_n(&values[4 * cell], 4, &texels[4 * texel]);
  });
  gpu::uploadFloats(launch.stream(), image(field.name), texels);
  pad(field.name);
}

}  // namespace pyro::explosion
