#include "compiler/hlsl/packing.hpp"

#include <algorithm>
#include <set>

namespace compiler {
namespace {

using enum spv::Op;

constexpr uint32_t rowBytes = 16;

uint32_t paddedTo(uint32_t multiple, uint32_t bytes) {
  return (bytes + multiple - 1) / multiple * multiple;
}

// In a constant buffer, a vector lies within one row, and each struct, element of an array and
// vector of a matrix starts a new one. What follows may share their last row.
class Packer {
 public:
  Packer(Spirv& module, bool hasRows) : module_(module), hasRows_(hasRows) {}

  struct Extent {
    uint32_t bytes = 0;
    uint32_t alignment = 1;
  };

  Extent packStruct(const Instruction& type, const PackOffsets& offsets = {}) {
    Extent whole{0, hasRows_ ? rowBytes : 1};
    for (uint32_t i = 0; i < type.operands.size(); ++i) {
      const Words member{type.id, i};
      const Extent part = pack(module_[type.operands[i]], member);
      uint32_t offset = paddedTo(part.alignment, whole.bytes);
      if (hasRows_ && offset % rowBytes + part.bytes > rowBytes)
        offset = paddedTo(rowBytes, offset);
      if (const auto stated = offsets.find(module_.nameOf(member)); stated != offsets.end())
        offset = stated->second;
      module_.redecorate(member, spv::DecorationOffset, offset);
      whole = {std::max(whole.bytes, offset + part.bytes),
               std::max(whole.alignment, part.alignment)};
    }
    if (!hasRows_) whole.bytes = paddedTo(whole.alignment, whole.bytes);
    return whole;
  }

 private:
  Extent repeat(Extent part, uint32_t count, const Words& target, spv::Decoration kind) {
    const uint32_t stride = hasRows_ ? paddedTo(rowBytes, part.bytes) : part.bytes;
    module_.redecorate(target, kind, stride);
    return {stride * (count - 1) + part.bytes, hasRows_ ? rowBytes : part.alignment};
  }

  Extent pack(const Instruction& type, const Words& member) {
    if (type.is(OpTypeStruct)) return packStruct(type);
    if (type.is(OpTypeArray, OpTypeRuntimeArray))
      return repeat(pack(module_[type.operands[0]], member),
                    type.is(OpTypeArray) ? module_[type.operands[1]].operands[0] : 1, {type.id},
                    spv::DecorationArrayStride);
    const uint32_t bytes = module_.scalarOf(type.id).operands.at(0) / 8;
    if (type.is(OpTypeVector)) return {bytes * type.operands[1], bytes};
    if (!type.is(OpTypeMatrix)) return {bytes, bytes};
    uint32_t length = module_[type.operands[0]].operands[1];
    uint32_t count = type.operands[1];
    if (module_.decoration(member, spv::DecorationRowMajor)) std::swap(length, count);
    return repeat({bytes * length, bytes}, count, member, spv::DecorationMatrixStride);
  }

  Spirv& module_;
  bool hasRows_;
};

}  // namespace

void packAsDirect3d(Spirv& module, const PackOffsets& offsets) {
  std::set<Id> blocks;
  for (auto each = module.begin(); each != module.end(); ++each) {
    if (!each->is(OpDecorate) || !each->has(1, spv::DecorationBufferBlock)) continue;
    const Id block = *blocks.insert(each->operands[0]).first;
    // glslang gives no offset to the counter that goes with a buffer which is a function's
    // parameter.
    if (!module.decoration({block, 0}, spv::DecorationOffset))
      module.insert(each, {OpMemberDecorate, 0, 0, {block, 0, spv::DecorationOffset, 0}});
  }
  for (const Instruction& each : module) {
    if (each.is(OpVariable) && each.has(0, spv::StorageClassUniform))
      blocks.insert(module.contentsOf(each).id);
  }
  for (const Id id : blocks) {
    const Instruction& block = module[id];
    const bool isStructured =
        !block.operands.empty() && module[block.operands.back()].is(OpTypeRuntimeArray);
    Packer(module, !isStructured).packStruct(block, offsets);
  }
}

}  // namespace compiler
