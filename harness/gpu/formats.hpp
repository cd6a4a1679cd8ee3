#pragma once

#include <string>
#include <vector>

#include "gpu/memory.hpp"

namespace pyro::gpu {

// A format that an image can have, by each of its names.
struct NamedFormat {
  Format format;
  std::string glsl;
  int vulkan;
  int spirv;
  bool isExtended;  // a device needs shaderStorageImageExtendedFormats to store it
};

const std::vector<NamedFormat>& imageFormats();
const NamedFormat& namesOf(Format format);
// It has no channels if SPIR-V states none, and -1 if it is not one of the above.
Format formatOfSpirv(int spirv);

}  // namespace pyro::gpu
