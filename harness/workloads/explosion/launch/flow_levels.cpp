#include "explosion/launch/flow_levels.hpp"

#include <bit>

namespace pyro::explosion {
namespace {

const Kernel listKernel{.name = "list_levels", .fp32 = {{64, 1, 1}}, .hostPlansGroups = true};

}  // namespace

FlowLevels::FlowLevels(gpu::Arena& arena, const Setup& setup)
    : shape_(setup.levelShape()),
      pool_(arena, setup, shape_),
      layout_(arena.buffer(sizeof(kernels::FlowLayout))) {
  // The spare groups of the last row read past the last block.
  const size_t blocks = static_cast<size_t>(pool_.total()) + BLOCKS_IN_A_ROW;
  for (int table = 0; table < 2; ++table, pool_.flipTable()) {
    lists_[pool_.table().resource] = arena.buffer((MAX_LEVELS + 1) * sizeof(kernels::LevelRange) +
                                                  blocks * sizeof(kernels::FlowBlock));
  }
}

void FlowLevels::upload(gpu::Stream& stream) const {
  pool_.upload(stream);
  const Grid size = shape_.sizeOf(0);
  const Grid atlas = pool_.atlas();
  const kernels::FlowLayout layout{
      .size = size,
      // A few roundings of the largest coordinate. It must not change as the pool grows.
      .inset = 0x1p-21F * static_cast<float>(std::max(
                              {pool_.atlasFor(pool_.total()).z, atlas.x, size.x, size.y, size.z})),
      .blocks = shape_.blocksOf(0),
      .levels = shape_.count(),
      .atlasTexel = 1.0 / Vec3(atlas),
      .slots = pool_.slots()};
  gpu::upload(stream, layout_, std::vector{layout});
}

void FlowLevels::list(const Launcher& launch, int step, bool isRehearsed) {
  Launch dispatch{.kernel = &listKernel,
                  .work = {pool_.capacity(), 1, 1},
                  .bytes = static_cast<uint64_t>(pool_.activeCount) * sizeof(kernels::FlowBlock)};
  pool_.bindAsOwn(dispatch);
  bind(dispatch, pool_.table());
  launch(dispatch);
  if (!isRehearsed || !countsAtStep_.contains(step)) {
    const auto ranges = gpu::download<kernels::LevelRange>(
        launch.stream(), lists_.at(pool_.table().resource), counts_.size());
    std::ranges::transform(ranges, countsAtStep_[step].begin(), &kernels::LevelRange::count);
  }
  counts_ = countsAtStep_.at(step);
}

void FlowLevels::bind(Launch& dispatch, const frame::Buffer& source,
                      const frame::Buffer& own) const {
  dispatch.bindings[BINDING_FLOW_LAYOUT] = layout_;
  dispatch.bindings[BINDING_FLOW_SOURCE_TABLE] = source;
  dispatch.bindings[BINDING_FLOW_OWN_TABLE] = own;
  // A snapshot's table has no list.
  if (const auto list = lists_.find(own.resource); list != lists_.end())
    dispatch.bindings[BINDING_FLOW_BLOCKS] = list->second;
}

void FlowLevels::cover(Launch& dispatch, const Launcher& launch, int range, Grid places) {
  const Kernel& kernel = *dispatch.kernel;
  const size_t groups = cellCount(groupsFor(places, kernel.coveredBy(launch.tuningOf(kernel))));
  dispatch.groupCounts = std::get<frame::Buffer>(dispatch.bindings[BINDING_FLOW_BLOCKS].view);
  dispatch.groupCounts.offset = sizeof(kernels::LevelRange) * static_cast<size_t>(range) +
                                sizeof(glm::ivec4) * std::bit_width(groups - 1);
}

void FlowLevels::run(const Launcher& launch, Launch dispatch, int range, Grid places) const {
  bind(dispatch, pool_.table());
  cover(dispatch, launch, range, places);
  launch(std::move(dispatch));
}

uint64_t FlowLevels::cellsOf(int range) const {
  uint64_t cells = 0;
  for (int level = 0; level < shape_.count(); ++level) {
    const auto blocks = static_cast<uint64_t>(counts_[static_cast<size_t>(level)]);
    if (range == level || range == ALL_LEVELS)
      cells += std::min(blocks * cellCount(Grid(FLOW_CELLS)), cellCount(shape_.sizeOf(level)));
  }
  return cells;
}

size_t FlowLevels::numberOf(uint32_t slot) const {
  return indexIn(pool_.slots(), placeOfSlot(slot));
}

SearchSpace partsOfAFlowBlock(Grid places, std::vector<glm::ivec3> cells, int paths) {
  SearchSpace space{{}, std::move(cells), paths};
  for (const Grid group : {Grid(4, 8, 4),
                           {4, 16, 2},
                           {4, 16, 4},
                           {4, 8, 8},
                           {8, 4, 4},
                           {8, 8, 2},
                           {8, 8, 4},
                           {16, 4, 2},
                           {16, 4, 4},
                           {16, 8, 1},
                           {16, 8, 2},
                           {32, 4, 1},
                           {32, 4, 2},
                           {32, 8, 1}}) {
    // A narrow group is only for rows that have no more places.
    if (group.x <= places.x && (group.x > 4 || places.x == 4)) space.groups.push_back(group);
  }
  return space;
}

}  // namespace pyro::explosion
