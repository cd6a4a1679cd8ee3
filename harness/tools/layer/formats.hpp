// Vulkan's formats and samplers, in the words of a workload.
#pragma once

#include <vulkan/vulkan.h>

#include <optional>
#include <string>

namespace pyro::layer {

struct TexelFormat {
  std::string name;  // as in GLSL
  uint32_t bytes;
  bool startsWithBlue = false;
};

// Nothing if a workload cannot have this format.
std::optional<TexelFormat> texelFormatOf(VkFormat format);
// The size of one plane of an image, since the colour planes of a video may be smaller.
VkExtent3D sizeOfPlane(const VkImageCreateInfo& image, VkImageAspectFlags plane);
// Such as "point_clampu_repeatv_clampw". It is empty for a sampler that a workload cannot have.
std::string wordsOf(const VkSamplerCreateInfo& sampler);

}  // namespace pyro::layer
