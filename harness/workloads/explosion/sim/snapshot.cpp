#include "explosion/sim/snapshot.hpp"

#include "explosion/passes/common.hpp"

namespace pyro::explosion {
namespace {

const Kernel chooseCopied = choiceKernel("choose_copied_blocks");
const Kernel copyBlocks{
    .name = "copy_blocks", .fp32 = {{8, 4, 4}, {1, 1, 1}, 1}, .hostPlansGroups = true};
const Kernel fillLevels{.name = "fill_levels", .fp32 = {{8, 4, 4}}, .hostPlansGroups = true};
const Kernel coarsenKernel{.name = "coarsen_field"};

// Into the velocity's image.
const frame::Image& coarsened(const World& world, const frame::Image& source, bool isPressure) {
  const frame::Image& target = world.image("velocity");
  world.launch(
      {.kernel = &coarsenKernel,
       .work = target.size,
       .bindings = {source, world.domain.faces(), target},
       .params = glm::ivec4(target.size, isPressure),
       .bytes = source.bytes() + target.bytes(),
       .constants = shader::Constants().with(CONSTANT_RATIO, world.setup.settings.gridRatio())});
  return target;
}

}  // namespace

Snapshot::Snapshot(gpu::Arena& arena, const Setup& setup) : arena_(arena) {
  for (const Field& field : allFields()) {
    if (!field.isStateWith(setup.settings)) continue;
    Grid size = field.extent(setup);
    if (field.liesInLevels(setup.settings)) {
      // The velocity holds the pressure too.
      if (field.name != "velocity") continue;
      gpu::Arena tally;
      const BlockPool pool(tally, setup, setup.levelShape());
      size = pool.atlas();
      levelTable_ = arena.buffer(pool.table().bytes);
    }
    if (field.liesInBlocks(setup.settings)) {
      gpu::Arena tally;
      const BlockPool pool(tally, setup, size, setup.settings.poolShare);
      size = pool.atlas();
      table_ = arena.buffer(pool.table().bytes);
    }
    fields_[field.name] = arena.image(size, field.format(setup.settings));
  }
}

void Snapshot::save(const World& world) {
  gpu::Stream& stream = world.launch.stream();
  for (auto& [name, copy] : fields_) {
    if (fieldNamed(name).storage == Field::Storage::solverArray) {
      world.array(name).exportTo(world.launch, copy);
      continue;
    }
    const bool inLevels = fieldNamed(name).liesInLevels(world.setup.settings);
    if (const BlockPool* pool = inLevels ? &world.levels->pool() : world.poolOf(name)) {
      const frame::Buffer& table = world.tableOf(name);
      gpu::upload(stream, inLevels ? levelTable_ : table_, pool->slotsIn(stream, table).values);
      if (inLevels) levelBlocks_ = pool->activeBlocksIn(stream, table);
      arena_.release(copy);
      copy = arena_.image(pool->atlasFor(pool->census(stream).count), copy.format);
    }
    copyField(world.launch, world.image(name), copy);
  }
  step_ = world.wholeSteps();
}

void Snapshot::restore(World& world) const {
  world.step = step_ * world.setup.settings.substeps;
  if (world.setup.scene.obstaclesMove()) {
    markSolids(world);
    world.domain.update(world.launch);
  }
  // In the order of their names, so the pressure is done with the velocity's image in time, and the
  // scalars are there for its levels.
  for (const auto& [name, copy] : fields_) {
    const bool isFiner = copy.size != world.extent(name);
    if (world.poolOf(name)) {
      copyIntoBlocks(world, copy, table_);
    } else if (world.levels) {
      if (name == "velocity") restoreLevels(world);
    } else if (fieldNamed(name).storage == Field::Storage::solverArray) {
      world.array(name).importFrom(world.launch, isFiner ? coarsened(world, copy, true) : copy);
    } else if (isFiner) {
      coarsened(world, copy, false);
    } else {
      copyField(world.launch, copy, world.image(name));
    }
  }
  if (world.setup.settings.isStaggered() && !fields_.contains("face_velocity"))
    launchPass(world, basicPass("stagger"));
}

void Snapshot::restoreLevels(World& world) const {
  if (!levelTable_.resource) return copyIntoLevels(world, image("velocity"), image("pressure"));
  // The same blocks always get the same slots.
  world.placeLevels(levelBlocks_);
  world.moveToLatestTable("velocity");
  copyField(world.launch, image("velocity"), world.image("velocity"));
}

void copyIntoLevels(World& world, const frame::Image& velocity, const frame::Image& pressure) {
  launchPass(world, basicPass("choose_levels"));
  world.moveToLatestTable("velocity");
  const Grid size = world.velocitySetup.grid;
  const int ratio = velocity.size == size ? 1 : world.setup.settings.gridRatio();
  world.levels->run(world.launch,
                    {.kernel = &fillLevels,
                     .bindings = {{}, {}, velocity, pressure, world.image("velocity")},
                     .params = world.stepParams(size),
                     .bytes = velocity.bytes() + pressure.bytes() + world.bytes("velocity"),
                     .constants = shader::Constants().with(CONSTANT_RATIO, ratio)},
                    ALL_LEVELS, Grid(FLOW_CELLS));
  for (const char* pass : {"coarsen_levels", "pad_velocity"}) launchPass(world, basicPass(pass));
}

void writeScalars(World& world, const std::vector<float>& texels) {
  const Field& field = fieldNamed("scalars");
  if (!world.poolOf(field.name)) return world.write(field, texels);
  gpu::Arena arena(world.launch.device());
  const frame::Image dense = arena.image(world.setup.grid, field.format(world.setup.settings));
  gpu::uploadFloats(world.launch.stream(), dense, texels);
  copyIntoBlocks(world, dense);
}

void copyIntoBlocks(World& world, const frame::Image& scalars, const frame::Buffer& table) {
  BlockPool& pool = *world.poolOf("scalars");
  const auto bound = [&](const Kernel& kernel, frame::Bindings bindings) {
    Launch dispatch{&kernel,
                    pool.blocks(),
                    std::move(bindings),
                    {},
                    scalars.bytes(),
                    shader::Constants().with(SWITCH_BOTH_IN_BLOCKS, table.resource != 0)};
    pool.bindAsSource(dispatch, table.resource ? table : pool.table());
    pool.bindAsOwn(dispatch);
    return dispatch;
  };
  world.launch(bound(chooseCopied, {{}, {}, scalars, pool.needs()}));
  world.placeBlocks(pool);
  world.moveToLatestTable("scalars");
  Launch copy = bound(copyBlocks, {scalars, world.image("scalars")});
  pool.coverActiveBlocks(copy, world.launch);
  world.launch(copy);
}

}  // namespace pyro::explosion
