#include "shader/instrumenting/costs.hpp"

#include <spirv_cross/GLSL.std.450.h>

namespace pyro::shader {
namespace {

// The units for reciprocals, roots and transcendental functions have a quarter of the rate at best.
constexpr double specialSlots = 4;

bool liesBetween(spv::Op opcode, spv::Op first, spv::Op last) {
  return opcode >= first && opcode <= last;
}

bool computes(const Instruction& each) {
  return liesBetween(each.opcode, spv::OpConvertFToU, spv::OpQuantizeToF16) ||
         liesBetween(each.opcode, spv::OpSNegate, spv::OpBitCount) ||
         liesBetween(each.opcode, spv::OpSDot, spv::OpSUDotAccSat);
}

Work floats(double flops, double slots) {
  return {.instructions = 1, .flops = flops, .floatSlots = slots};
}

// `count` is the number of components of its last operand, or of its result if that has more.
Work workOfFunction(uint32_t function, double count) {
  if (function >= GLSLstd450Sin && function <= GLSLstd450InverseSqrt)
    return floats(count, specialSlots * count);
  switch (function) {
    case GLSLstd450Fma:
      return floats(2 * count, count);
    case GLSLstd450FMix:
      return floats(3 * count, 2 * count);
    case GLSLstd450SmoothStep:
      return floats(7 * count, 4 * count);
    case GLSLstd450Length:
      return floats(2 * count, count + specialSlots);
    case GLSLstd450Distance:
    case GLSLstd450Normalize:
      return floats(3 * count, 2 * count + specialSlots);
    case GLSLstd450Cross:
      return floats(9, 6);
    case GLSLstd450Reflect:
      return floats(4 * count, 2 * count + 1);
    case GLSLstd450FAbs:
      return {};
    default:
      return {.instructions = 1, .otherSlots = count};
  }
}

}  // namespace

CostModel::CostModel(const Editor& editor) : editor_(editor) {
  for (const Instruction& each : editor.head()) {
    if (liesBetween(each.opcode, spv::OpConstantTrue, spv::OpSpecConstantOp))
      constants_.insert(each.id);
  }
}

bool CostModel::isFolded(const Instruction& each) {
  std::span<const Id> inputs = each.operands;
  if (each.is(spv::OpExtInst)) {
    inputs = inputs.subspan(2);
  } else if (each.is(spv::OpCompositeExtract)) {
    inputs = inputs.first(1);
  } else if (!computes(each) && !each.is(spv::OpBitcast, spv::OpCompositeConstruct)) {
    return false;
  }
  return std::ranges::all_of(inputs, [&](Id id) { return constants_.contains(id); }) &&
         constants_.insert(each.id).second;
}

Work CostModel::workOfFloats(const Instruction& each) const {
  const Words& words = each.operands;
  const double count = editor_.componentsOf(each.type);
  const auto isProduct = [&](Id id) {
    return editor_[id].is(spv::OpFMul, spv::OpVectorTimesScalar) && !constants_.contains(id) &&
           !editor_.decoration({id}, spv::DecorationNoContraction);
  };
  const auto sumsOf = [&](double terms) { return floats(count * (2 * terms - 1), count * terms); };
  switch (each.opcode) {
    case spv::OpFAdd:
    case spv::OpFSub:
      // With a product, it makes one multiply-add.
      return floats(count, std::ranges::any_of(words, isProduct) ? 0 : count);
    case spv::OpFMul:
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar:
    case spv::OpOuterProduct:
      return floats(count, count);
    case spv::OpFDiv:
      return floats(count, constants_.contains(words[1]) ? count : count + specialSlots);
    case spv::OpFRem:
    case spv::OpFMod:
      return floats(3 * count, 3 * count);
    case spv::OpDot:
    case spv::OpVectorTimesMatrix:
      return sumsOf(editor_.componentsOf(editor_[words[0]].type));
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix:
      return sumsOf(editor_.typeOf(words[0]).operands.at(1));
    case spv::OpFNegate:
      return {};
    case spv::OpExtInst:
      return workOfFunction(
          words[1], std::max<double>(count, editor_.componentsOf(editor_[words.back()].type)));
    default:
      return {.instructions = 1, .otherSlots = count};
  }
}

Work CostModel::workOf(const Instruction& each) {
  if (each.is(spv::OpExtInst) && editor_[each.operands[0]].textAt(0) != "GLSL.std.450") return {};
  if (isFolded(each)) return {};
  if (computes(each) || each.is(spv::OpExtInst)) {
    Work work = workOfFloats(each);
    // Many cards take two numbers of 16 bits in a slot.
    const Instruction& scalar = editor_.scalarOf(each.type);
    if (scalar.is(spv::OpTypeFloat) && scalar.operands[0] == 16) work.floatSlots /= 2;
    return work;
  }
  if (liesBetween(each.opcode, spv::OpGroupNonUniformElect, spv::OpGroupNonUniformQuadSwap)) {
    const double count = editor_.componentsOf(each.type);
    return {.instructions = 1,
            .flops = each.is(spv::OpGroupNonUniformFAdd, spv::OpGroupNonUniformFMul) ? count : 0,
            .otherSlots = count};
  }
  if (each.is(spv::OpAtomicFAddEXT)) return {.instructions = 1, .flops = 1};
  if (each.is(spv::OpBranchConditional, spv::OpSwitch, spv::OpControlBarrier))
    return {.instructions = 1, .otherSlots = 1};
  return {};
}

}  // namespace pyro::shader
