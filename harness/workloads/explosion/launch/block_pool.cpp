#include "explosion/launch/block_pool.hpp"

#include <bit>
#include <cmath>
#include <glm/common.hpp>

#include "base/half.hpp"

namespace pyro::explosion {
namespace {

constexpr Tuning chunkTuning{.group = {128, 1, 1}};
const Kernel countKernel{.name = "count_blocks", .fp32 = chunkTuning, .hostPlansGroups = true};
const Kernel placeKernel{.name = "place_blocks", .fp32 = chunkTuning, .hostPlansGroups = true};

// A layer of the atlas is the step by which it grows. A small pool has few, so that its sides stay
// within what every device allows.
glm::ivec2 layerFor(int total, int texels) {
  const int layers = (total <= 4096 ? 15 : 63) * texels / BLOCK_TEXELS;
  const int bits = static_cast<int>(std::bit_width(static_cast<unsigned>(total / layers)));
  return {1 << (bits + 1) / 2, 1 << bits / 2};
}

Cell firstTexelOf(uint32_t slot) {
  return BLOCK_TEXELS * placeOfSlot(slot);
}

constexpr double firstShare = 1.0 / 16;

}  // namespace

Cell placeOfSlot(uint32_t slot) {
  return glm::uvec3(slot, slot >> 8U, slot >> 16U) & 255U;
}

BlockPool::BlockPool(gpu::Arena& arena, const Setup& setup, Grid size, std::optional<double> share)
    : layout_{.size = size,
              .blocks = glm::max(groupsFor(size - 1, Grid(BLOCK_CELLS)), 1),
              // Smoke or heat in the initial air is everywhere, and comes in at every open face.
              .keepsAll = !setup.scene.initial.isClean(),
              .threshold = static_cast<float>(setup.settings.sparseThreshold)},
      isFixed_(share) {
  const auto oxygen = static_cast<float>(setup.scene.initial.oxygen);
  layout_.air = {0, setup.settings.halfFields() ? fromHalf(toHalf(oxygen)) : oxygen, 0, 0};
  layout_.slots = {layerFor(total(), texels_), 1};
  // A few roundings of the largest coordinate.
  layout_.inset =
      0x1p-21F * static_cast<float>(std::max({atlasFor(total()).z, size.x, size.y, size.z}));
  setRoomFor(
      static_cast<int>(std::ceil(total() * share.value_or(layout_.keepsAll ? 1 : firstShare))));
  allocate(arena);
}

BlockPool::BlockPool(gpu::Arena& arena, const Setup& setup, const LevelShape& levels)
    : layout_{.blocks = levels.table()}, total_(0), texels_(FLOW_TEXELS) {
  for (int level = 0; level < levels.count(); ++level)
    total_ += static_cast<int>(cellCount(levels.blocksOf(level)));
  layout_.slots = {layerFor(total(), texels_), 1};
  const auto lastLevel = static_cast<int>(cellCount(levels.blocksOf(levels.last())));
  setRoomFor(setup.scene.initial.isClean() ? lastLevel + static_cast<int>(total() * firstShare)
                                           : total());
  allocate(arena);
}

void BlockPool::allocate(gpu::Arena& arena) {
  const auto padded = static_cast<uint64_t>(chunks()) * BLOCKS_IN_A_CHUNK;
  layoutBuffer_ = arena.buffer(sizeof(layout_));
  needs_ = arena.buffer((padded + static_cast<uint64_t>(chunks())) * sizeof(uint32_t));
  table_ = arena.buffer(padded * sizeof(uint32_t));
  otherTable_ = arena.buffer(table_.bytes);
  active_ = arena.buffer(sizeof(kernels::BlockCensus) + padded * sizeof(glm::uvec2));
  contents_ = arena.buffer(padded * sizeof(glm::uvec2));
}

Grid BlockPool::atlasFor(int count) const {
  const glm::ivec2 layer = layout_.slots;
  return texels_ * Grid(layer, groupsFor(std::min(count, total()) + 1, layer.x * layer.y));
}

void BlockPool::setRoomFor(int count) {
  layout_.slots = atlasFor(count) / texels_;
  layout_.atlasTexel = 1.0 / Vec3(atlasFor(count));
  layout_.capacity =
      std::min(total(), isFixed_ ? count : static_cast<int>(cellCount(layout_.slots)) - 1);
}

void BlockPool::upload(gpu::Stream& stream) const {
  gpu::upload(stream, layoutBuffer_, std::vector{layout_});
}

void BlockPool::place(const Launcher& launch) const {
  const Grid work(chunks() * chunkTuning.group.x, 1, 1);
  launch({&countKernel, work, {layoutBuffer_, needs_}, {}, needs_.bytes});
  launch({&placeKernel,
          work,
          {layoutBuffer_, needs_, table_, active_, contents_},
          {},
          needs_.bytes + table_.bytes + contents_.bytes});
}

void BlockPool::bindAsSource(Launch& dispatch, const frame::Buffer& table) const {
  dispatch.bindings[BINDING_SOURCE_LAYOUT] = layoutBuffer_;
  dispatch.bindings[BINDING_SOURCE_TABLE] = table;
}

void BlockPool::bindAsOwn(Launch& dispatch, const frame::Buffer& table) const {
  dispatch.bindings[BINDING_OWN_LAYOUT] = layoutBuffer_;
  dispatch.bindings[BINDING_OWN_TABLE] = table;
  dispatch.bindings[BINDING_ACTIVE_BLOCKS] = active_;
  dispatch.bindings[BINDING_CONTENTS] = contents_;
}

void BlockPool::coverActiveBlocks(Launch& dispatch, const Launcher& launch) const {
  const Kernel& kernel = *dispatch.kernel;
  const size_t groups = cellCount(BLOCK_TEXELS / kernel.coveredBy(launch.tuningOf(kernel)));
  dispatch.groupCounts = active_;
  dispatch.groupCounts.offset = sizeof(glm::ivec4) * static_cast<size_t>(std::countr_zero(groups));
}

kernels::BlockCensus BlockPool::census(gpu::Stream& stream) const {
  return gpu::download<kernels::BlockCensus>(stream, active_, 1).front();
}

Volume<uint32_t> BlockPool::slotsIn(gpu::Stream& stream, const frame::Buffer& table) const {
  Volume<uint32_t> slots(blocks());
  slots.values = gpu::download<uint32_t>(stream, table, slots.values.size());
  return slots;
}

Mask BlockPool::activeBlocksIn(gpu::Stream& stream, const frame::Buffer& table) const {
  const Volume<uint32_t> slots = slotsIn(stream, table);
  return Mask::from(slots.grid, [&](Cell block) { return slots[block] != AIR_SLOT; });
}

Volume<glm::uvec3> BlockPool::contents(gpu::Stream& stream) const {
  const auto words = gpu::download<glm::uvec2>(stream, contents_, cellCount(blocks()));
  return Volume<glm::uvec3>::from(blocks(), [&](Cell block) {
    const glm::uvec2 word = words[indexIn(blocks(), block)];
    return glm::uvec3(word.x & 0xFFFFU, word.x >> 16U, word.y);
  });
}

double BlockPool::activeShare(gpu::Stream& stream) const {
  const Volume<uint32_t> slots = slotsIn(stream, table_);
  size_t cells = 0;
  forEachCell(blocks(), [&](Cell block) {
    const Grid rest = layout_.size - block * BLOCK_CELLS;
    if (slots[block] != AIR_SLOT)
      cells += cellCount(glm::mix(Grid(BLOCK_CELLS), rest, glm::equal(block, blocks() - 1)));
  });
  return static_cast<double>(cells) / static_cast<double>(cellCount(layout_.size));
}

std::vector<float> denseFromAtlas(const std::vector<float>& texels, Grid atlas, Grid size,
                                  const Volume<uint32_t>& slots) {
  const size_t channels = texels.size() / cellCount(atlas);
  std::vector<float> values(cellCount(size) * channels);
  forEachCell(size, [&](Cell cell) {
    const Cell block = glm::min(cell / BLOCK_CELLS, slots.grid - 1);
    const Cell texel = firstTexelOf(slots[block]) + cell - block * BLOCK_CELLS;
    std::copy_n(&texels[indexIn(atlas, texel) * channels], channels,
                &values[indexIn(size, cell) * channels]);
  });
  return values;
}

void denseIntoAtlas(const std::vector<float>& values, Grid size, const Volume<uint32_t>& slots,
                    Grid atlas, std::vector<float>& texels) {
  const size_t channels = texels.size() / cellCount(atlas);
  forEachCell(slots.grid, [&](Cell block) {
    if (slots[block] == AIR_SLOT) return;
    const Cell first = block * BLOCK_CELLS;
    forEachCell(glm::min(size - first, BLOCK_TEXELS), [&](Cell within) {
      std::copy_n(&values[indexIn(size, first + within) * channels], channels,
                  &texels[indexIn(atlas, firstTexelOf(slots[block]) + within) * channels]);
    });
  });
}

}  // namespace pyro::explosion
