#include "compiler/hlsl/instructions.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "compiler/request.hpp"

namespace compiler {
namespace {

class InstructionCorrector {
 public:
  InstructionCorrector(Spirv& module, const std::set<std::string>& byteBuffers)
      : module_(module), byteBuffers_(byteBuffers) {}

  void correct() {
    for (at_ = module_.begin(); at_ != module_.end(); ++at_) unmarkProduct();
    for (at_ = module_.begin(); at_ != module_.end(); ++at_) correctOne();
    zeroStatics();
  }

 private:
  using enum spv::Op;

  void correctOne() {
    Words& operands = at_->operands;
    switch (at_->opcode) {
      case OpExtInstImport:
        if (at_->textAt(0) == "GLSL.std.450") library_ = at_->id;
        return;
      case OpExtInst:
        return correctFunction();
      case OpFMod:
        return become(OpFRem, operands);
      // Vulkan leaves the remainder of a negative integer undefined.
      case OpSMod:
        return become(OpISub, {operands[0], add(OpIMul, {operands[1], add(OpSDiv, operands)})});
      case OpShiftLeftLogical:
      case OpShiftRightLogical:
      case OpShiftRightArithmetic:
        return maskShift();
      case OpConvertFToU:
        return clampToUnsigned();
      case OpMatrixTimesMatrix:
        return multiplyComponents();
      case OpFOrdEqual:
      case OpFUnordNotEqual:
        return refuseMatrixComparison();
      case OpAll:
      case OpAny:
        if (module_.typeOf(operands[0]).is(OpTypeBool)) become(OpCopyObject, operands);
        return;
      case OpImageWrite:
        return widenTexel();
      case OpArrayLength:
        return correctStride();
      default:
        correctScan();
        correctAtomic();
    }
  }

  // Adds an instruction before the present one. By default it has the same type.
  Id add(spv::Op opcode, Words operands, Id type = 0) {
    return module_.insert(at_, {opcode, type != 0 ? type : at_->type, 0, std::move(operands)});
  }
  void become(spv::Op opcode, Words operands) {
    at_->opcode = opcode;
    at_->operands = std::move(operands);
  }

  // The value of a 32-bit float constant, or of a vector that has one throughout.
  std::optional<float> floatValueOf(Id id) const {
    const Instruction& value = module_[id];
    const Words& parts = value.operands;
    if (value.is(OpConstant) && module_[value.type].is(OpTypeFloat) &&
        module_[value.type].has(0, 32))
      return std::bit_cast<float>(parts[0]);
    const bool isVector = value.is(OpConstantComposite, OpCompositeConstruct);
    return isVector && std::ranges::count(parts, parts[0]) == std::ssize(parts)
               ? floatValueOf(parts[0])
               : std::nullopt;
  }

  // What the instruction multiplies by -1, or 0.
  Id negatedBy(const Instruction& each) {
    const bool scales = each.is(OpMatrixTimesScalar, OpVectorTimesScalar, OpFMul);
    return scales && floatValueOf(each.operands[1]) == -1.0F ? each.operands[0] : 0;
  }

  // Each call of mul() has been multiplied by -1 twice, to tell it from the operator.
  void unmarkProduct() {
    const Id once = negatedBy(*at_);
    const Id product = once != 0 ? negatedBy(module_[once]) : 0;
    if (product == 0) return;
    products_.insert(product);
    become(OpCopyObject, {product});
  }

  void multiplyComponents() {
    if (products_.contains(at_->id)) return;
    const Words factors = at_->operands;
    if (module_[factors[0]].type != module_[factors[1]].type)
      throw Refusal(module_.placeOf(at_),
                    "`*` multiplies matrices by component, so cast them to one size, or use mul()");
    applyToEachVector(OpFMul, 0);
  }

  // Vulkan has few operations on whole matrices. The operands before `first` are no values.
  void applyToEachVector(spv::Op opcode, size_t first) {
    const Words& shape = module_[at_->type].operands;
    Words vectors;
    for (uint32_t i = 0; i < shape[1]; ++i) {
      Words operands = at_->operands;
      for (Id& each : std::span(operands).subspan(first)) each = vectorOf(each, i, shape[0]);
      vectors.push_back(add(opcode, operands, shape[0]));
    }
    become(OpCompositeConstruct, vectors);
  }

  Id vectorOf(Id value, uint32_t index, Id type) {
    if (module_.typeOf(value).is(OpTypeMatrix))
      return add(OpCompositeExtract, {value, index}, type);
    // glslang may have spread a scalar over a vector of another length.
    const Words& shape = module_[type].operands;
    if (module_.typeOf(value).is(OpTypeVector))
      value = add(OpCompositeExtract, {value, 0}, shape[0]);
    return add(OpCompositeConstruct, Words(shape[1], value), type);
  }

  // glslang gives one bool for the whole, and Direct3D one for each component.
  void refuseMatrixComparison() {
    const bool comparesMatrices = std::ranges::all_of(at_->operands, [&](Id id) {
      return module_[id].is(OpCompositeExtract) && module_[id].operands.size() == 2 &&
             module_.typeOf(module_[id].operands[0]).is(OpTypeMatrix);
    });
    if (comparesMatrices &&
        module_[at_->operands[0]].operands[1] == module_[at_->operands[1]].operands[1])
      throw Refusal(module_.placeOf(at_),
                    "glslang cannot compare matrices by component; compare their rows");
  }

  void correctFunction() {
    Words& operands = at_->operands;
    if (operands[0] != library_) return;
    if (at_->has(1, GLSLstd450Round)) operands[1] = GLSLstd450RoundEven;
    if (module_[at_->type].is(OpTypeMatrix) && !at_->has(1, GLSLstd450MatrixInverse))
      return applyToEachVector(OpExtInst, 2);
    if (at_->has(1, GLSLstd450SAbs) && module_.scalarOf(at_->type).has(1, 0))
      return become(OpCopyObject, {operands[2]});
    if (!at_->has(1, GLSLstd450Pow)) return;
    // Direct3D's compilers multiply such a power out, so that its base may be negative.
    const float exponent = floatValueOf(operands[3]).value_or(0);
    if (exponent < 1 || exponent > 8 || exponent != std::floor(exponent)) return;
    Id power = operands[2];
    for (int i = 1; i < static_cast<int>(exponent); ++i) power = add(OpFMul, {power, operands[2]});
    become(OpCopyObject, {power});
  }

  // Direct3D looks only at the low bits of a shift's count.
  void maskShift() {
    Id& count = at_->operands[1];
    const Id type = module_[count].type;
    const uint32_t bits = module_.scalarOf(at_->type).operands[0];
    count = add(OpBitwiseAnd, {count, module_.constantOf(type, bits - 1)}, type);
  }

  void clampToUnsigned() {
    Id& value = at_->operands[0];
    const Id type = module_[value].type;
    value = add(OpExtInst, {library_, GLSLstd450NMax, value, module_.constantOf(type, 0)}, type);
  }

  // A prefix in HLSL leaves out the lane's own value.
  void correctScan() {
    const bool scans =
        at_->is(OpGroupNonUniformBallotBitCount) ||
        (at_->opcode >= OpGroupNonUniformIAdd && at_->opcode <= OpGroupNonUniformFMul);
    if (scans && at_->has(1, spv::GroupOperationInclusiveScan))
      at_->operands[1] = spv::GroupOperationExclusiveScan;
  }

  // The type of the target decides what an atomic does, and glslang goes by its other arguments.
  void correctAtomic() {
    if (at_->opcode < OpAtomicExchange || at_->opcode > OpAtomicXor) return;
    const Id type = module_.typeOf(at_->operands[0]).operands[1];
    if (!module_[type].is(OpTypeInt)) return;
    const bool isSigned = module_[type].has(1, 1) || isSignedOnBytes();
    Instruction atomic{at_->opcode, type, 0, at_->operands};
    if (atomic.is(OpAtomicSMin, OpAtomicUMin))
      atomic.opcode = isSigned ? OpAtomicSMin : OpAtomicUMin;
    if (atomic.is(OpAtomicSMax, OpAtomicUMax))
      atomic.opcode = isSigned ? OpAtomicSMax : OpAtomicUMax;
    for (size_t i = atomic.is(OpAtomicCompareExchange) ? 4 : 3; i < atomic.operands.size(); ++i) {
      Id& value = atomic.operands[i];
      if (module_[value].type != type) value = converted(value, type);
    }
    const Id result = module_.insert(at_, atomic);
    if (module_[at_->type].is(OpTypeVoid)) at_->type = type;
    become(at_->type == type ? OpCopyObject : OpBitcast, {result});
    convertStoreOf(at_->id);
  }

  // A buffer of bytes has no type, so there the value decides, unless it is a plain literal.
  bool isSignedOnBytes() {
    const Instruction& pointer = module_[at_->operands[0]];
    const Instruction& value = module_[at_->operands.back()];
    return pointer.is(OpAccessChain) &&
           byteBuffers_.contains(module_.nameOf({pointer.operands[0]})) &&
           module_[value.type].has(1, 1) &&
           (!value.is(OpConstant) || value.operands[0] > INT32_MAX);
  }

  // From one 32-bit number to an integer or a float.
  Id converted(Id value, Id type) {
    const Instruction& from = module_.typeOf(value);
    const Instruction& to = module_[type];
    if (from.is(OpTypeFloat))
      return add(to.has(1, 1) ? OpConvertFToS : OpConvertFToU, {value}, type);
    if (to.is(OpTypeFloat))
      return add(from.has(1, 1) ? OpConvertSToF : OpConvertUToF, {value}, type);
    return add(OpBitcast, {value}, type);
  }

  // The variable that takes an atomic's original value may have another type too.
  void convertStoreOf(Id value) {
    const Spirv::Position atomic = at_;
    while (!at_->is(OpStore, OpFunctionEnd)) ++at_;
    if (at_->is(OpStore) && at_->operands[1] == value) {
      const Id type = module_.typeOf(at_->operands[0]).operands[1];
      if (type != module_[value].type) at_->operands[1] = converted(value, type);
    }
    at_ = atomic;
  }

  // Vulkan has no images of three channels, and a store must fill all four.
  void widenTexel() {
    Id& texel = at_->operands[2];
    const Instruction& type = module_.typeOf(texel);
    if (!type.is(OpTypeVector) || !type.has(1, 3)) return;
    const Id scalar = type.operands[0];
    texel = add(OpCompositeConstruct, {texel, module_.constantOf(scalar, 0)},
                module_.declare(OpTypeVector, 0, {scalar, 4}));
  }

  // GetDimensions stores the length of the buffer, and then its stride before it was packed.
  void correctStride() {
    const Instruction& block = module_[module_.typeOf(at_->operands[0]).operands[1]];
    auto store = at_;
    for (int stores = 0; stores < 2 && !store->is(OpFunctionEnd);) stores += (++store)->is(OpStore);
    if (!store->is(OpStore) || module_.nameOf({store->operands[0]}) != strideVariable) return;
    store->operands[1] = module_.constantOf(
        module_.typeOf(store->operands[0]).operands[1],
        *module_.decoration({block.operands.back()}, spv::DecorationArrayStride));
  }

  void zeroStatics() {
    for (at_ = module_.begin(); !at_->is(OpFunction); ++at_) {
      if (!at_->is(OpVariable) || !at_->has(0, spv::StorageClassPrivate)) continue;
      const Id type = module_[at_->type].operands[1];
      if (at_->operands.size() == 1 && holdsOnlyNumbers(module_[type]))
        at_->operands.push_back(add(OpConstantNull, {}, type));
    }
  }

  bool holdsOnlyNumbers(const Instruction& type) {
    if (type.is(OpTypeArray)) return holdsOnlyNumbers(module_[type.operands[0]]);
    if (!type.is(OpTypeStruct)) return type.opcode >= OpTypeBool && type.opcode <= OpTypeMatrix;
    return std::ranges::all_of(type.operands, [&](Id id) { return holdsOnlyNumbers(module_[id]); });
  }

  Spirv& module_;
  const std::set<std::string>& byteBuffers_;
  Spirv::Position at_;
  Id library_ = 0;
  std::set<Id> products_;  // of mul()
};

}  // namespace

void correctInstructions(Spirv& module, const std::set<std::string>& byteBuffers) {
  InstructionCorrector(module, byteBuffers).correct();
}

}  // namespace compiler
