#pragma once

#include "explosion/world/world.hpp"

namespace pyro::explosion {

// A copy of a simulation's state. Any variant of the same grid can go on from a dense one with a
// full velocity, and from any other only those that are stored alike.
class Snapshot {
 public:
  Snapshot(gpu::Arena& arena, const Setup& setup);

  // The world has the precision and the storage of the snapshot's setup.
  void save(const World& world);
  void restore(World& world) const;

  const frame::Image& image(std::string_view field) const { return fields_.at(field); }
  // Of the scalars. It has no resource if they are dense.
  const frame::Buffer& table() const { return table_; }
  // The same for the velocity.
  const frame::Buffer& levelTable() const { return levelTable_; }

 private:
  void restoreLevels(World& world) const;

  gpu::Arena& arena_;
  std::map<std::string_view, frame::Image> fields_;
  frame::Buffer table_;
  frame::Buffer levelTable_;
  Mask levelBlocks_;
  int step_ = 0;
};

// All of them, as World::write() takes them. A sparse world gets the blocks that they need.
void writeScalars(World& world, const std::vector<float>& texels);

// Gives a sparse world these scalars, and the blocks that they need. Without a table they are
// dense.
void copyIntoBlocks(World& world, const frame::Image& scalars, const frame::Buffer& table = {});

// Gives an adaptive world the levels that its scalars need, and fills them from dense fields. Those
// have the grid of the scalars or of the velocity. A pressure of one cell is the same everywhere.
void copyIntoLevels(World& world, const frame::Image& velocity, const frame::Image& pressure);

}  // namespace pyro::explosion
