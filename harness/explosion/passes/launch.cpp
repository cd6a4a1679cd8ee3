// Turns a pass's declaration into a dispatch.

#include <set>

#include "explosion/sim/world.hpp"

namespace pyro::explosion {

void launchPass(World& world, const Pass& pass) {
  // Each pass of each step draws its own numbers, or their errors would add up.
  world.roundingSeed = static_cast<uint32_t>(world.step);
  for (const char letter : pass.name)
    world.roundingSeed = world.roundingSeed * 31U + static_cast<uint8_t>(letter);
  world.followPaths();
  if (pass.record) return pass.record(world);

  const Field& output = fieldNamed(pass.writes.front());
  gpu::Dispatch dispatch{
      .kernel = &pass.kernel,
      .work = output.extent(world.setup),
      .bindings = {output.followsVelocity() ? world.velocityScene : world.scene}};
  dispatch.params =
      pass.params
          ? pass.params(world)
          : world.stepParams(output.followsVelocity() ? world.velocitySetup.grid : dispatch.work);
  if (pass.stage == stage::simulate) dispatch.bindings.emplace_back(world.domain.faces());
  const auto isBound = [](const std::string& name) {
    return fieldNamed(name).storage != Field::Storage::lastChannel;
  };
  // Taken before an output moves to the latest table.
  const std::vector<std::string> inBlocks = pass.fieldsInBlocks(world.setup.settings);
  const gpu::Buffer sourceTable =
      inBlocks.empty() ? gpu::Buffer() : world.tableOf(inBlocks.front());
  std::set<std::string_view> counted;
  for (const auto& [name, filter] : pass.reads) {
    if (isBound(name)) dispatch.bindings.push_back(world.binding(name, filter));
    if (counted.insert(name).second) dispatch.bytes += world.bytes(name);
  }
  for (const std::string& name : pass.writes) {
    if (pass.readsField(name) && std::ranges::count(pass.inPlace, name) == 0) world.flip(name);
    if (isBound(name)) dispatch.bindings.push_back(world.binding(name));
    dispatch.bytes += world.bytes(name);
    world.moveToLatestTable(name);
  }

  if (!inBlocks.empty()) {
    world.poolOf(inBlocks.front())->bindAsSource(dispatch, sourceTable);
    world.poolOf(inBlocks.back())->bindAsOwn(dispatch);
  }
  world.bindSurroundings(dispatch);
  if (const BlockPool* pool = world.poolOf(output.name))
    pool->coverActiveBlocks(dispatch, world.launch);
  if (pass.adjust) pass.adjust(world, dispatch);
  if (cellCount(dispatch.work) > 0) world.launch(dispatch);
}

}  // namespace pyro::explosion
