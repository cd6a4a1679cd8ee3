// The formats that an image can have.
#pragma once

#include <string>
#include <vector>

#include "base/numbers.hpp"

namespace pyro::shader {

struct Format {
  int channels = 4;  // 1, 2 or 4
  NumberType type = NumberType::float32;

  static Format ofFloats(int channels, bool half) {
    return {channels, half ? NumberType::float16 : NumberType::float32};
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated code for a pointer.
  auto operator<=>(const Format&) const = default;
  bool isHalf() const { return type == NumberType::float16; }
  uint64_t texelBytes() const { return static_cast<uint64_t>(channels) * traitsOf(type).bytes; }
};

// A format with its names in GLSL and in SPIR-V.
struct NamedFormat {
  Format format;
  std::string glsl;
  int spirv;
  bool isExtended;  // A device needs shaderStorageImageExtendedFormats to store it.
};

const std::vector<NamedFormat>& imageFormats();
const NamedFormat& namesOf(Format format);
// The result has 0 channels if SPIR-V states no format, and -1 if the format is none of ours.
Format formatOfSpirv(int spirv);

}  // namespace pyro::shader
