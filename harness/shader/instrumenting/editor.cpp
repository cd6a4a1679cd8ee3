#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {

Editor::Editor(const Words& code) : Spirv(code), body_(find(spv::OpFunction), end()) {
  bool isInBody = false;
  removeIf(
      [&](const Instruction& each) { return isInBody = isInBody || each.is(spv::OpFunction); });
}

uint32_t Editor::componentsOf(Id type) const {
  const Instruction& outer = (*this)[type];
  return outer.is(spv::OpTypeVector, spv::OpTypeMatrix)
             ? outer.operands[1] * componentsOf(outer.operands[0])
             : 1;
}

std::optional<uint32_t> Editor::valueOf(Id id) const {
  const Instruction& value = (*this)[id];
  return value.is(spv::OpConstant) && typeOf(id).is(spv::OpTypeInt)
             ? std::optional(value.operands[0])
             : std::nullopt;
}

Id Editor::plus(Id first, Id second) {
  const auto left = valueOf(first);
  const auto right = valueOf(second);
  if (left && right) return constant(*left + *right);
  return left == 0U ? second : right == 0U ? first : combine(spv::OpIAdd, first, second);
}

Id Editor::times(Id first, Id second) {
  const auto left = valueOf(first);
  const auto right = valueOf(second);
  return left && right ? constant(*left * *right) : combine(spv::OpIMul, first, second);
}

Id Editor::either(Id first, Id second) {
  return first == 0 || second == 0 ? first + second : compare(spv::OpLogicalOr, first, second);
}

Id Editor::asWord(Id integer) {
  if (const auto value = valueOf(integer)) return constant(*value);
  const Instruction& type = typeOf(integer);
  if (type.id == wordType()) return integer;
  // What an instruction that is not understood gives has 32 bits, as the length of a matrix does.
  const bool hasWidth = !type.is(spv::OpTypeInt) || type.operands[0] == 32;
  return emit(hasWidth                ? spv::OpBitcast
              : type.operands[1] == 0 ? spv::OpUConvert
                                      : spv::OpSConvert,
              wordType(), {integer});
}

Id Editor::componentOf(Id value, uint32_t index) {
  const Instruction& type = typeOf(value);
  return type.is(spv::OpTypeVector)
             ? emit(spv::OpCompositeExtract, type.operands[0], {value, index})
             : value;
}

void Editor::emitIf(Id condition, const std::function<void()>& then) {
  const Id inside = newId();
  const Id after = newId();
  emit(spv::OpSelectionMerge, 0, {after, spv::SelectionControlMaskNone});
  emit(spv::OpBranchConditional, 0, {condition, inside, after});
  emit({spv::OpLabel, 0, inside});
  then();
  emit(spv::OpBranch, 0, {after});
  emit({spv::OpLabel, 0, after});
}

}  // namespace pyro::shader
