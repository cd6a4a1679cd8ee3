// Turns a pass's declaration into a dispatch.

#include <set>

#include "explosion/passes/pass.hpp"
#include "explosion/world/world.hpp"

namespace pyro::explosion {
namespace {

// The part of an input that a pass cannot do without, to write all that is stored of `output`.
uint64_t bytesToRead(const World& world, std::string_view input, const Field& output) {
  uint64_t bytes = world.bytes(input);
  const Settings& settings = world.setup.settings;
  // A pass over the active blocks reads any other field only where they lie.
  if (const BlockPool* pool = world.poolOf(output.name); pool && !world.poolOf(input)) {
    const Field& field = fieldNamed(input);
    if (field.liesInLevels(settings))
      bytes = cellCount(field.extent(world.setup)) * field.format(settings).texelBytes();
    bytes = bytes * static_cast<uint64_t>(pool->activeCount) / static_cast<uint64_t>(pool->total());
  }

  // A filtered sample takes in eight texels, however fine the input is.
  const uint64_t sampleBytes = 8 * fieldNamed(input).format(settings).texelBytes();
  if (output.on == Field::On::shadowGrid) {
    const uint64_t cells = world.bytes(output.name) / output.format(settings).texelBytes();
    return std::min(bytes, cells * sampleBytes);
  }
  if (output.on == Field::On::pixels) {
    const double samplesOfARay = world.setup.grid.z * world.setup.render.samplesPerCell;
    return std::min(bytes, cellCount(output.extent(world.setup)) *
                               static_cast<uint64_t>(std::ceil(samplesOfARay)) * sampleBytes);
  }
  return bytes;
}

}  // namespace

void launchPass(World& world, const Pass& pass) {
  // Each pass of each step draws its own numbers, or their errors would add up.
  world.roundingSeed = static_cast<uint32_t>(world.step);
  for (const char letter : pass.name)
    world.roundingSeed = world.roundingSeed * 31U + static_cast<uint8_t>(letter);
  world.followPaths();
  if (pass.record) return pass.record(world);

  const Field& output = fieldNamed(pass.writes.front());
  Launch dispatch{.kernel = &pass.kernel,
                  .work = output.extent(world.setup),
                  .bindings = {output.followsVelocity() ? world.velocityScene : world.scene}};
  dispatch.params =
      pass.params
          ? pass.params(world)
          : world.stepParams(output.followsVelocity() ? world.velocitySetup.grid : dispatch.work);
  if (pass.stage == stage::simulate) dispatch.bindings[1] = world.domain.faces();
  // Taken before an output moves to the latest table.
  world.bindFlow(dispatch);
  const std::vector<std::string> inBlocks = pass.fieldsInBlocks(world.setup.settings);
  const frame::Buffer sourceTable =
      inBlocks.empty() ? frame::Buffer() : world.tableOf(inBlocks.front());
  std::set<std::string_view> counted;
  for (const Input& input : pass.reads) {
    if (counted.insert(input.field).second)
      dispatch.bytes += bytesToRead(world, input.field, output);
  }
  const std::vector<BoundField> fields = pass.boundFields();
  const auto bind = [&](bool outputs) {
    for (const BoundField& each : fields) {
      if (each.isOutput == outputs)
        dispatch.bindings[each.binding] = world.binding(each.field, each.filter);
    }
  };
  bind(false);
  for (const std::string& name : pass.writes) {
    if (pass.readsField(name) && std::ranges::count(pass.inPlace, name) == 0) world.flip(name);
    dispatch.bytes += world.bytes(name);
    world.moveToLatestTable(name);
  }
  bind(true);

  if (!inBlocks.empty()) {
    world.poolOf(inBlocks.front())->bindAsSource(dispatch, sourceTable);
    world.poolOf(inBlocks.back())->bindAsOwn(dispatch);
  }
  world.bindSurroundings(dispatch);
  if (const BlockPool* pool = world.poolOf(output.name))
    pool->coverActiveBlocks(dispatch, world.launch);
  if (output.liesInLevels(world.setup.settings))
    FlowLevels::cover(dispatch, world.launch, ALL_LEVELS, Grid(FLOW_CELLS));
  if (pass.adjust) pass.adjust(world, dispatch);
  if (cellCount(dispatch.work) > 0) world.launch(dispatch);
}

}  // namespace pyro::explosion
