#include "gpu/spirv_edits.hpp"

#include "gpu/formats.hpp"
#include "gpu/spirv_words.hpp"

namespace pyro::gpu {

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
    return erase(module, decoration);
  }
}

bool takesFilteredSamples(const Words& module) {
  return !instructionsOf(std::span(module), spv::OpImageSampleExplicitLod).empty();
}

bool wasHlsl(const Words& module) {
  const auto sources = instructionsOf(std::span(module), spv::OpSource);
  return !sources.empty() && sources.front()[1] == spv::SourceLanguageHLSL;
}

void mergeSets(Words& module) {
  auto decorations = instructionsOf(std::span(module), spv::OpDecorate);
  std::erase_if(decorations, [](std::span<uint32_t> each) { return each.size() != 4; });
  for (const std::span<uint32_t> set : decorations) {
    if (set[2] != spv::DecorationDescriptorSet || set[3] == 0) continue;
    for (const std::span<uint32_t> binding : decorations) {
      if (binding[1] == set[1] && binding[2] == spv::DecorationBinding) binding[3] += 16 * set[3];
    }
    set[3] = 0;
  }
}

void setImageFormat(Words& module, uint32_t variableId, Format format) {
  constexpr size_t formatWord = 8;
  Words variable = copyOf(findById(module, spv::OpVariable, 2, variableId));
  Words pointer = copyOf(findById(module, spv::OpTypePointer, 1, variable[1]));
  Words image = copyOf(findById(module, spv::OpTypeImage, 1, pointer[3]));
  image[formatWord] = static_cast<uint32_t>(namesOf(format).spirv);
  pointer[3] = idOfType(module, image);
  variable[1] = idOfType(module, pointer);
  erase(module, findById(module, spv::OpVariable, 2, variableId));
  declareLast(module, variable);
  for (const std::span<uint32_t> load : instructionsOf(std::span(module), spv::OpLoad)) {
    if (load[3] == variableId) load[1] = pointer[3];
  }
  if (namesOf(format).isExtended)
    module.insert(module.begin() + headerWords, {2U << spv::WordCountShift | spv::OpCapability,
                                                 spv::CapabilityStorageImageExtendedFormats});
}

void setDefault(Words& module, uint32_t constantId, const Numbers& value) {
  double number = 0;
  value.read(0, {&number, 1});
  if (const auto constant = findById(module, spv::OpSpecConstant, 2, constantId);
      !constant.empty()) {
    // A narrow signed number fills its word with its sign.
    constant[3] = number < 0 && traitsOf(value.type()).isInteger() ? ~0U : 0U;
    std::ranges::copy(value.bytes(), std::as_writable_bytes(constant.subspan(3)).begin());
  }
  for (const spv::Op opcode : {spv::OpSpecConstantTrue, spv::OpSpecConstantFalse}) {
    if (const auto flag = findById(module, opcode, 2, constantId); !flag.empty())
      flag[0] = 3U << spv::WordCountShift |
                (number != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse);
  }
}

void freezeConstants(Words& module) {
  auto decorations = instructionsOf(std::span(module), spv::OpDecorate);
  // From the last, so that the others stay where they are.
  std::ranges::reverse(decorations);
  for (const std::span<uint32_t> decoration : decorations) {
    if (decoration[2] == spv::DecorationSpecId) erase(module, decoration);
  }
}

}  // namespace pyro::gpu
