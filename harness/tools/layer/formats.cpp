#include "layer/formats.hpp"

#include <array>

#include "layer/next.hpp"

namespace pyro::layer {

std::optional<TexelFormat> texelFormatOf(VkFormat format) {
// Vulkan spells each family of three alike.
#define FAMILY(bits, type, ending)                            \
  case VK_FORMAT_R##bits##_##type:                            \
    return TexelFormat{"r" #bits ending, (bits) / 8};         \
  case VK_FORMAT_R##bits##G##bits##_##type:                   \
    return TexelFormat{"rg" #bits ending, (bits) / 4};        \
  case VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##type: \
    return TexelFormat{"rgba" #bits ending, (bits) / 2};
  switch (format) {
    FAMILY(32, SFLOAT, "f")
    FAMILY(16, SFLOAT, "f")
    FAMILY(8, UNORM, "")
    FAMILY(16, UNORM, "")
    FAMILY(8, SNORM, "_snorm")
    FAMILY(16, SNORM, "_snorm")
    FAMILY(32, UINT, "ui")
    FAMILY(16, UINT, "ui")
    FAMILY(8, UINT, "ui")
    FAMILY(32, SINT, "i")
    FAMILY(16, SINT, "i")
    FAMILY(8, SINT, "i")
    case VK_FORMAT_B8G8R8A8_UNORM:
      return TexelFormat{"rgba8", 4, true};
    case VK_FORMAT_D32_SFLOAT:
      return TexelFormat{"r32f", 4};
    case VK_FORMAT_D16_UNORM:
      return TexelFormat{"r16", 2};
    default:
      return std::nullopt;
  }
#undef FAMILY
}

VkExtent3D sizeOfPlane(const VkImageCreateInfo& image, VkImageAspectFlags plane) {
  VkExtent3D size = image.extent;
  if (plane != VK_IMAGE_ASPECT_PLANE_1_BIT && plane != VK_IMAGE_ASPECT_PLANE_2_BIT) return size;
  // For each depth, two formats with 4:2:0 are followed by two with 4:2:2.
  for (const VkFormat first :
       {VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM, VK_FORMAT_G10X6_B10X6_R10X6_3PLANE_420_UNORM_3PACK16,
        VK_FORMAT_G12X4_B12X4_R12X4_3PLANE_420_UNORM_3PACK16,
        VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM}) {
    const int place = image.format - first;
    if (place >= 0 && place < 4) size.width /= 2;
    if (place >= 0 && place < 2) size.height /= 2;
  }
  return size;
}

std::string wordsOf(const VkSamplerCreateInfo& sampler) {
  constexpr std::array wraps{"repeat", "mirror", "clamp", "border", "mirroronce"};
  if (sampler.compareEnable || sampler.magFilter > VK_FILTER_LINEAR) return "";
  std::string words = sampler.magFilter == VK_FILTER_NEAREST ? "point" : "linear";
  const auto* reduction = findInChain<VkSamplerReductionModeCreateInfo>(
      sampler.pNext, VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO);
  if (reduction && words == "linear") {
    if (reduction->reductionMode == VK_SAMPLER_REDUCTION_MODE_MIN) words = "min";
    if (reduction->reductionMode == VK_SAMPLER_REDUCTION_MODE_MAX) words = "max";
  }
  if (sampler.mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR) words += "_trilinear";

  // An image whose texels are counted has no third axis.
  const std::array modes{
      sampler.addressModeU, sampler.addressModeV,
      sampler.unnormalizedCoordinates ? sampler.addressModeU : sampler.addressModeW};
  const bool areEqual = modes[0] == modes[1] && modes[1] == modes[2];
  bool hasBorder = false;
  for (size_t axis = 0; axis < (areEqual ? 1 : 3); ++axis) {
    if (modes[axis] >= wraps.size()) return "";
    words += std::string("_") + wraps[modes[axis]] + (areEqual ? "" : std::string(1, "uvw"[axis]));
    hasBorder = hasBorder || modes[axis] == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
  }
  if (hasBorder && sampler.borderColor > VK_BORDER_COLOR_INT_OPAQUE_WHITE) return "";
  // Each colour has one value for floats, and the next for integers.
  if (hasBorder)
    words += std::array{"", "_black", "_white"}[static_cast<size_t>(sampler.borderColor) / 2];
  for (const int times : {16, 8, 4, 2}) {
    if (!sampler.anisotropyEnable || sampler.maxAnisotropy < static_cast<float>(times)) continue;
    return words + "_aniso" + std::to_string(times);
  }
  return words + (sampler.unnormalizedCoordinates ? "_unnormalized" : "");
}

}  // namespace pyro::layer
