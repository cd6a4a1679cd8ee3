#include "shader/edits.hpp"

#include <set>

#include "shader/spirv.hpp"

namespace pyro::shader {

void setGroupSize(Words& code, glm::ivec3 size) {
  Spirv module(code);
  for (Instruction& each : module) {
    if (each.is(spv::OpExecutionMode) && each.has(1, spv::ExecutionModeLocalSize))
      std::copy_n(&size.x, 3, &each.operands[2]);
  }
  // GLSL states the size a second time, as a built-in that overrides the mode.
  module.removeIf([](const Instruction& each) {
    return each.is(spv::OpDecorate) && each.has(1, spv::DecorationBuiltIn) &&
           each.has(2, spv::BuiltInWorkgroupSize);
  });
  code = module.words();
}

void setImageFormat(Words& code, uint32_t variableId, Format format) {
  Spirv module(code);
  const auto changed = [&](Instruction type, size_t operand, uint32_t value) {
    type.operands[operand] = value;
    return module.declare(type.opcode, 0, type.operands);
  };
  const Instruction& variable = module[variableId];
  const Instruction& pointer = module[variable.type];
  const Instruction& contents = module[pointer.operands[1]];
  constexpr size_t formatOperand = 6;
  const Id image = changed(module.contentsOf(variable), formatOperand,
                           static_cast<uint32_t>(namesOf(format).spirv));
  const Id imagePointer = changed(pointer, 1, image);
  const Id type = contents.is(spv::OpTypeImage) ? imagePointer
                                                : changed(pointer, 1, changed(contents, 0, image));
  // It must come after its new type.
  module.removeIf([&](const Instruction& each) { return each.id == variableId; });
  module.declareNew(spv::OpVariable, type, variable.operands, variableId);
  std::set<Id> pointers{variableId};
  for (Instruction& each : module) {
    if (each.is(spv::OpLoad) && pointers.contains(each.operands[0])) each.type = image;
    if (!each.is(spv::OpAccessChain) || !each.has(0, variableId)) continue;
    each.type = imagePointer;
    pointers.insert(each.id);
  }
  if (namesOf(format).isExtended) module.require(spv::CapabilityStorageImageExtendedFormats);
  code = module.words();
}

}  // namespace pyro::shader
