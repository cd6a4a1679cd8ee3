#pragma once

#include "explosion/launch/launcher.hpp"

namespace pyro::explosion {

// A value a cell for the solver: an image in the textbook layout, or a packed buffer.
class Array {
 public:
  Array() = default;
  Array(gpu::Arena& arena, Grid size, const Settings& settings);

  operator frame::Binding() const;
  Grid size() const { return image_.size; }
  // The places that a kernel working on runs visits; see kernels/lib/pressure_layout.glsl.
  glm::ivec3 runExtent() const;
  // Without padding.
  uint64_t bytes() const { return image_.bytes(); }

  void clear(gpu::Stream& stream) const;
  void upload(gpu::Stream& stream, const Volume<float>& values) const;
  Volume<float> download(gpu::Stream& stream) const;

  // To and from one-channel images. An export's image has the array's precision.
  void importFrom(const Launcher& launch, const frame::Image& source) const;
  void exportTo(const Launcher& launch, const frame::Image& target) const;

 private:
  bool packed_ = false;
  frame::Image image_;  // has only a size and a format, if packed
  frame::Buffer buffer_;
};

}  // namespace pyro::explosion
