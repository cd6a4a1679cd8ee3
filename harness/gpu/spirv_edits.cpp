#include "gpu/spirv_edits.hpp"

#include <algorithm>
#include <span>
#include <spirv_cross/spirv.hpp>

namespace pyro::gpu {
namespace {

constexpr size_t headerWords = 5;

// The module has been parsed, so its lengths are sound.
template <class Word>
std::vector<std::span<Word>> instructionsOf(std::span<Word> module, spv::Op opcode) {
  std::vector<std::span<Word>> found;
  for (size_t at = headerWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    if ((module[at] & spv::OpCodeMask) == opcode)
      found.push_back(module.subspan(at, module[at] >> spv::WordCountShift));
  }
  return found;
}

}  // namespace

bool hasBarrier(const Words& module) {
  return !instructionsOf(std::span(module), spv::OpControlBarrier).empty();
}

void setGroupSize(Words& module, glm::ivec3 size) {
  for (const std::span<uint32_t> mode : instructionsOf(std::span(module), spv::OpExecutionMode)) {
    if (mode[2] == spv::ExecutionModeLocalSize) std::copy_n(&size.x, 3, &mode[3]);
  }
  // GLSL states the size a second time, as a built-in that overrides the mode.
  for (const std::span<uint32_t> decoration : instructionsOf(std::span(module), spv::OpDecorate)) {
    if (decoration[2] != spv::DecorationBuiltIn || decoration[3] != spv::BuiltInWorkgroupSize)
      continue;
    const auto first = module.begin() + (decoration.data() - module.data());
    module.erase(first, first + std::ssize(decoration));
    return;
  }
}

void setImageFormat(Words& module, uint32_t typeId, Format format) {
  constexpr size_t formatWord = 8;
  const std::array formats{spv::ImageFormatR32f, spv::ImageFormatR16f, spv::ImageFormatRgba32f,
                           spv::ImageFormatRgba16f};
  const spv::ImageFormat wanted =
      formats[(format.channels == 4 ? 2U : 0U) + (format.half ? 1U : 0U)];
  for (const std::span<uint32_t> type : instructionsOf(std::span(module), spv::OpTypeImage)) {
    if (type[1] == typeId) type[formatWord] = wanted;
  }
  if (wanted == spv::ImageFormatR16f)
    module.insert(module.begin() + headerWords, {2U << spv::WordCountShift | spv::OpCapability,
                                                 spv::CapabilityStorageImageExtendedFormats});
}

}  // namespace pyro::gpu
