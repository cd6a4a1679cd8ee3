#include "shader/edits.hpp"

#include "shader/instructions.hpp"

namespace pyro::shader {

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

}  // namespace pyro::shader
