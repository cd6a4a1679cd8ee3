#include "shader/edits.hpp"

#include <set>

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
  const auto typeAt = [&](spv::Op opcode, uint32_t id) {
    return copyOf(findById(module, opcode, 1, id));
  };
  Words variable = copyOf(findById(module, spv::OpVariable, 2, variableId));
  Words pointer = typeAt(spv::OpTypePointer, variable[1]);
  Words array = typeAt(spv::OpTypeArray, pointer[3]);
  if (array.empty()) array = typeAt(spv::OpTypeRuntimeArray, pointer[3]);
  Words image = typeAt(spv::OpTypeImage, array.empty() ? pointer[3] : array[2]);
  image[formatWord] = static_cast<uint32_t>(namesOf(format).spirv);
  const uint32_t imageType = pointer[3] = idOfType(module, image);
  const uint32_t imagePointer = variable[1] = idOfType(module, pointer);
  if (!array.empty()) {
    array[2] = imageType;
    pointer[3] = idOfType(module, array);
    variable[1] = idOfType(module, pointer);
  }
  erase(module, findById(module, spv::OpVariable, 2, variableId));
  declareLast(module, variable);
  std::set<uint32_t> pointers{variableId};
  for (const std::span<uint32_t> element : instructionsOf(std::span(module), spv::OpAccessChain)) {
    if (element[3] != variableId) continue;
    element[1] = imagePointer;
    pointers.insert(element[2]);
  }
  for (const std::span<uint32_t> load : instructionsOf(std::span(module), spv::OpLoad)) {
    if (pointers.contains(load[3])) load[1] = imageType;
  }
  if (namesOf(format).isExtended)
    module.insert(module.begin() + headerWords, {2U << spv::WordCountShift | spv::OpCapability,
                                                 spv::CapabilityStorageImageExtendedFormats});
}

}  // namespace pyro::shader
