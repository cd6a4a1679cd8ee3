#pragma once

#include "base/error.hpp"
#include "explosion/launch/launcher.hpp"
#include "explosion/scene/setup.hpp"
#include "shared/blocks.h"

namespace pyro::explosion {

// A simulation needs more blocks than it can have. The message names the remedy.
class PoolFull : public Error {
  using Error::Error;
};

// The blocks of one grid, and the slots that the active ones have; see kernels/shared/blocks.h. The
// atlases belong to the fields, which all have the same slots.
class BlockPool {
 public:
  // With a `share` of its blocks it has that room and no more. Without, it starts small.
  BlockPool(gpu::Arena& arena, const Setup& setup, Grid size, std::optional<double> share);
  // For the levels of an adaptive velocity.
  BlockPool(gpu::Arena& arena, const Setup& setup, const LevelShape& levels);

  Grid blocks() const { return layout_.blocks; }
  // The most blocks that can be active.
  int total() const { return total_; }
  // The slots of the atlas along each axis.
  Grid slots() const { return layout_.slots; }
  int texelsOfASlot() const { return texels_; }
  int capacity() const { return layout_.capacity; }
  bool canGrow() const { return !isFixed_ && capacity() < total(); }
  Grid atlas() const { return atlasFor(capacity()); }
  // It grows along z alone, so that no slot moves.
  Grid atlasFor(int count) const;
  void setRoomFor(int count);
  // Before any kernel runs, and after the room has changed.
  void upload(gpu::Stream& stream) const;

  // A kernel writes a BLOCK_ constant for each block here, and place() acts on them.
  const frame::Buffer& needs() const { return needs_; }
  const frame::Buffer& table() const { return table_; }
  // Leaves the table as it is, for the fields that still lie in it, and takes the other one.
  void flipTable() { std::swap(table_, otherTable_); }
  void place(const Launcher& launch) const;

  // These add to the dispatch's bindings, so they come after its own.
  void bindAsSource(Launch& dispatch, const frame::Buffer& table) const;
  void bindAsOwn(Launch& dispatch) const { bindAsOwn(dispatch, table_); }
  void bindAsOwn(Launch& dispatch, const frame::Buffer& table) const;
  // Gives the dispatch the groups that cover the active blocks, as the device has counted them.
  void coverActiveBlocks(Launch& dispatch, const Launcher& launch) const;

  // The rest wait for the device.
  kernels::BlockCensus census(gpu::Stream& stream) const;
  Volume<uint32_t> slotsIn(gpu::Stream& stream, const frame::Buffer& table) const;
  Mask activeBlocksIn(gpu::Stream& stream, const frame::Buffer& table) const;
  // For each block and axis, a bit for each plane that has matter.
  Volume<glm::uvec3> contents(gpu::Stream& stream) const;
  // The share of the cells that lie in active blocks.
  double activeShare(gpu::Stream& stream) const;

  // As the host last knew it, for the traffic of passes.
  int activeCount = 0;
  // That count at each step that has been looked at.
  std::map<int, int> countAtStep;

 private:
  int chunks() const { return groupsFor(static_cast<int>(cellCount(blocks())), BLOCKS_IN_A_CHUNK); }
  void allocate(gpu::Arena& arena);

  kernels::BlockLayout layout_;
  int total_ = static_cast<int>(cellCount(layout_.blocks));
  int texels_ = BLOCK_TEXELS;
  bool isFixed_ = false;
  frame::Buffer layoutBuffer_;
  frame::Buffer needs_;
  frame::Buffer table_;
  frame::Buffer otherTable_;
  frame::Buffer active_;
  frame::Buffer contents_;
};

// A slot's place in the atlas, from an entry of a table.
Cell placeOfSlot(uint32_t slot);

// Between an atlas and the dense field, on the host.
std::vector<float> denseFromAtlas(const std::vector<float>& texels, Grid atlas, Grid size,
                                  const Volume<uint32_t>& slots);
// It leaves the slots that are not active as they are.
void denseIntoAtlas(const std::vector<float>& values, Grid size, const Volume<uint32_t>& slots,
                    Grid atlas, std::vector<float>& texels);

}  // namespace pyro::explosion
