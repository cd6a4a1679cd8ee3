#pragma once

#include "explosion/launch/flow_levels.hpp"

namespace pyro::explosion {

// A value a cell for the solver: an image in the textbook layout, or a packed buffer. That may lie
// in the blocks of an adaptive velocity.
class Array {
 public:
  Array() = default;
  Array(gpu::Arena& arena, Grid size, const Settings& settings);
  Array(gpu::Arena& arena, const FlowLevels& levels, const Settings& settings);

  operator frame::Binding() const;
  Grid size() const { return image_.size; }
  // The places that a kernel working on runs visits; see kernels/lib/pressure_layout.glsl.
  glm::ivec3 runExtent() const;
  // Without padding.
  uint64_t bytes() const { return levels_ ? bytesOf(ALL_LEVELS) : image_.bytes(); }

  // Null for a dense array. The next two are only for the others.
  const FlowLevels* levels() const { return levels_; }
  uint64_t bytesOf(int range) const { return levels_->cellsOf(range) * image_.format.texelBytes(); }
  // After the pool has grown. The values are lost.
  void makeRoom(gpu::Arena& arena);

  void clear(gpu::Stream& stream) const;
  // In levels, the values are a stack; see LevelShape.
  void upload(gpu::Stream& stream, const Volume<float>& values) const;
  Volume<float> download(gpu::Stream& stream) const;

  // To and from one-channel images. An export's image has the array's precision.
  void importFrom(const Launcher& launch, const frame::Image& source) const;
  void exportTo(const Launcher& launch, const frame::Image& target) const;

 private:
  // Visits each stored cell of the host's volume, with its index in the buffer.
  void forEachPacked(gpu::Stream& stream, const std::function<void(Cell, size_t)>& visit) const;
  template <class Stored, class Convert>
  void uploadPacked(gpu::Stream& stream, const Volume<float>& values, const Convert& convert) const;
  template <class Stored, class Convert>
  Volume<float> downloadPacked(gpu::Stream& stream, const Convert& convert) const;

  const FlowLevels* levels_ = nullptr;
  bool packed_ = false;
  frame::Image image_;  // has only a size and a format, if packed
  frame::Buffer buffer_;
};

}  // namespace pyro::explosion
