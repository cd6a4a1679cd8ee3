#include "shader/direct3d.hpp"

#include <spirv_cross/spirv_cross.hpp>

#include "shader/instructions.hpp"

namespace pyro::shader {
namespace {

using spirv_cross::SPIRType;

// It reads the types as they were compiled, and edits the words.
class Direct3dRewriter : spirv_cross::Compiler {
 public:
  explicit Direct3dRewriter(Words& module) : Compiler(module), module_(module) {}

  void packBuffers() {
    for (const spirv_cross::Resource& buffer : get_shader_resources().storage_buffers)
      pack(buffer.base_type_id);
  }

  // Vulkan has no images of three channels, and a store must fill all four.
  void widenStores() {
    for (size_t i = 0; i < stores().size(); ++i) {
      const uint32_t texel = stores()[i][3];
      const uint32_t typeId = typeOfResult(texel);
      const std::span<uint32_t> vector = findById(module_, spv::OpTypeVector, 1, typeId);
      if (vector.empty() || vector[3] != 3) continue;
      const uint32_t scalar = vector[2];
      const uint32_t wide = idOfType(module_, instruction(spv::OpTypeVector, {0, scalar, 4}));
      const uint32_t zero = newId(module_);
      declareLast(module_, instruction(spv::OpConstantNull, {scalar, zero}));
      const uint32_t widened = stores()[i][3] = newId(module_);
      insertBefore(module_, stores()[i],
                   instruction(spv::OpCompositeConstruct, {wide, widened, texel, zero}));
    }
  }

 private:
  struct Extent {
    uint32_t bytes = 0;
    uint32_t alignment = 1;

    void padTo(uint32_t multiple) { bytes = (bytes + multiple - 1) / multiple * multiple; }
  };

  std::vector<std::span<uint32_t>> stores() {
    return instructionsOf(std::span(module_), spv::OpImageWrite);
  }

  uint32_t typeOfResult(uint32_t id) {
    for (size_t at = headerWords, length = 0; at < module_.size(); at += length) {
      length = module_[at] >> spv::WordCountShift;
      bool hasResult = false;
      bool hasType = false;
      spv::HasResultAndType(static_cast<spv::Op>(module_[at] & spv::OpCodeMask), &hasResult,
                            &hasType);
      if (hasResult && hasType && module_[at + 2] == id) return module_[at + 1];
    }
    return 0;
  }

  // The decoration whose words start with these gets the value.
  void redecorate(spv::Op opcode, const Words& start, uint32_t value) {
    for (const std::span<uint32_t> each : instructionsOf(std::span(module_), opcode)) {
      if (std::ranges::equal(each.subspan(1, each.size() - 2), start)) each.back() = value;
    }
  }

  Extent pack(uint32_t typeId) {
    const SPIRType& type = get_type(typeId);
    if (!type.array.empty()) {
      const Extent element = pack(type.parent_type);
      redecorate(spv::OpDecorate, {typeId, spv::DecorationArrayStride}, element.bytes);
      return {element.bytes * type.array.back(), element.alignment};
    }
    if (type.member_types.empty())
      return {type.width / 8 * type.vecsize * type.columns, type.width / 8};
    Extent whole;
    for (uint32_t i = 0; i < type.member_types.size(); ++i) {
      const SPIRType& member = get_type(type.member_types[i]);
      const Extent part = pack(type.member_types[i]);
      whole.padTo(part.alignment);
      redecorate(spv::OpMemberDecorate, {typeId, i, spv::DecorationOffset}, whole.bytes);
      const bool byRows = has_member_decoration(typeId, i, spv::DecorationRowMajor);
      redecorate(spv::OpMemberDecorate, {typeId, i, spv::DecorationMatrixStride},
                 member.width / 8 * (byRows ? member.columns : member.vecsize));
      whole = {whole.bytes + part.bytes, std::max(whole.alignment, part.alignment)};
    }
    whole.padTo(whole.alignment);
    return whole;
  }

  Words& module_;
};

}  // namespace

void followDirect3d(Words& module) {
  Direct3dRewriter rewriter(module);
  rewriter.packBuffers();
  rewriter.widenStores();
}

}  // namespace pyro::shader
