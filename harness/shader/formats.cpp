#include "shader/formats.hpp"

#include <algorithm>
#include <spirv_cross/spirv.hpp>

namespace pyro::shader {

const std::vector<NamedFormat>& imageFormats() {
  static const std::vector<NamedFormat> all = [] {
    std::vector<NamedFormat> formats;
    const auto add = [&](NumberType type, const std::string& ending, std::array<int, 3> spirv) {
      const bool isWide = traitsOf(type).bytes == 4;
      const bool isWideNorm = type == NumberType::unorm16 || type == NumberType::snorm16;
      formats.push_back({{1, type}, "r" + ending, spirv[0], !isWide});
      formats.push_back({{2, type}, "rg" + ending, spirv[1], true});
      formats.push_back({{4, type}, "rgba" + ending, spirv[2], isWideNorm});
    };
// SPIR-V spells each family of three alike.
#define FAMILY(type, ending, Spirv) \
  add(NumberType::type, ending,     \
      {spv::ImageFormatR##Spirv, spv::ImageFormatRg##Spirv, spv::ImageFormatRgba##Spirv})
    FAMILY(float32, "32f", 32f);
    FAMILY(float16, "16f", 16f);
    FAMILY(unorm8, "8", 8);
    FAMILY(unorm16, "16", 16);
    FAMILY(snorm8, "8_snorm", 8Snorm);
    FAMILY(snorm16, "16_snorm", 16Snorm);
    FAMILY(uint32, "32ui", 32ui);
    FAMILY(uint16, "16ui", 16ui);
    FAMILY(uint8, "8ui", 8ui);
    FAMILY(int32, "32i", 32i);
    FAMILY(int16, "16i", 16i);
    FAMILY(int8, "8i", 8i);
#undef FAMILY
    return formats;
  }();
  return all;
}

Format formatOfSpirv(int spirv) {
  const auto found = std::ranges::find(imageFormats(), spirv, &NamedFormat::spirv);
  return found != imageFormats().end() ? found->format
                                       : Format{spirv == spv::ImageFormatUnknown ? 0 : -1};
}

const NamedFormat& namesOf(Format format) {
  return *std::ranges::find(imageFormats(), format, &NamedFormat::format);
}

}  // namespace pyro::shader
