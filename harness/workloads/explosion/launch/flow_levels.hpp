#pragma once

#include "explosion/launch/block_pool.hpp"

namespace pyro::explosion {

// The blocks of an adaptive velocity on the device; see kernels/shared/levels.h. A `range` of them
// is a level, or ALL_LEVELS.
class FlowLevels {
 public:
  FlowLevels(gpu::Arena& arena, const Setup& setup);

  const LevelShape& shape() const { return shape_; }
  BlockPool& pool() { return pool_; }
  const BlockPool& pool() const { return pool_; }

  // Before any kernel runs, and after the pool's room has changed.
  void upload(gpu::Stream& stream) const;
  // After the pool has placed its blocks. It waits for the device, unless the step is rehearsed.
  void list(const Launcher& launch, int step, bool isRehearsed);

  // Lets a kernel read the velocity through `source`, and all else through `own`.
  void bind(Launch& dispatch, const frame::Buffer& source, const frame::Buffer& own) const;
  void bind(Launch& dispatch, const frame::Buffer& source) const {
    bind(dispatch, source, pool_.table());
  }
  // Gives a bound dispatch the groups that cover a range of blocks, each of which has `places`.
  static void cover(Launch& dispatch, const Launcher& launch, int range, Grid places);
  // Does both for the latest table, and launches it.
  void run(const Launcher& launch, Launch dispatch, int range, Grid places) const;

  // As the host last knew them, for the traffic of passes.
  uint64_t cellsOf(int range) const;
  // The place of a slot's block in the solver's arrays.
  size_t numberOf(uint32_t slot) const;

 private:
  using Counts = std::array<int, MAX_LEVELS + 1>;

  LevelShape shape_;
  BlockPool pool_;
  frame::Buffer layout_;
  std::map<frame::ResourceId, frame::Buffer> lists_;  // one for each of the pool's tables
  Counts counts_{};
  std::map<int, Counts> countsAtStep_;
};

// The most storage buffers that one of their kernels binds.
inline constexpr int buffersOfLevels = 8;

// The shapes of a kernel whose groups must fill a block with these `places`.
SearchSpace partsOfAFlowBlock(Grid places, std::vector<glm::ivec3> cells, int paths = 1);

}  // namespace pyro::explosion
