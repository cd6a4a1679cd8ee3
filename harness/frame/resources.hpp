// Buffers and images as plain data. Only gpu/ knows the memory behind them.
#pragma once

#include <variant>

#include "base/grid.hpp"
#include "shader/formats.hpp"

namespace pyro::frame {

// Names one buffer or image within a process. 0 names none.
using ResourceId = uint64_t;
ResourceId newResourceId();

// A view of a range of a buffer.
struct Buffer {
  ResourceId resource = 0;
  uint64_t bytes = 0;
  uint64_t offset = 0;
  shader::Format format{0};  // of its elements. It has no channels if they are just bytes.
};

// A view of some mip levels and layers of an image.
struct Image {
  ResourceId resource = 0;
  Grid size{0};  // of its first level. It is 1 along the axes that the image lacks.
  shader::Format format{};
  int dimensions = 3;
  uint32_t firstMip = 0;
  uint32_t mips = 1;
  uint32_t firstLayer = 0;
  uint32_t layers = 1;

  uint64_t bytes() const;
};

using View = std::variant<Buffer, Image>;

ResourceId resourceOf(const View& view);
uint64_t bytesOf(const View& view);
// A whole resource of the same size and format, which does not exist yet.
View newResourceLike(View view);

}  // namespace pyro::frame
