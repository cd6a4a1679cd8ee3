#include "shader/newer_spirv.hpp"

#include <set>

#include "shader/instructions.hpp"

namespace pyro::shader::newer {

bool isUsedIn(const Words& code) {
  static const std::set<std::string> extensions{"SPV_KHR_cooperative_matrix",
                                                "SPV_NV_cooperative_matrix2",
                                                "SPV_NV_tensor_addressing",
                                                "SPV_NV_cooperative_vector",
                                                "SPV_KHR_bfloat16",
                                                "SPV_EXT_float8",
                                                "SPV_KHR_float_controls2",
                                                "SPV_KHR_quad_control",
                                                "SPV_KHR_maximal_reconvergence",
                                                "SPV_EXT_replicated_composites",
                                                "SPV_NV_shader_atomic_fp16_vector",
                                                "SPV_KHR_relaxed_extended_instruction"};
  return std::ranges::any_of(needsOf(code),
                             [](const std::string& each) { return extensions.contains(each); });
}

Words disguised(const Words& code) {
  const std::set<uint32_t> newTypes{typeCooperativeMatrix, spv::OpTypeCooperativeMatrixNV,
                                    typeCooperativeVector, typeTensorLayout, typeTensorView};
  Words copy(code.begin(), code.begin() + headerWords);
  std::set<uint32_t> functions;
  for (const auto each : instructionsOf(std::span(code), spv::OpFunction)) {
    if (each.size() > 2) functions.insert(each[2]);
  }
  std::set<uint32_t> emptied;
  for (const std::span<const uint32_t> each : instructionsOf(std::span(code))) {
    const uint32_t opcode = each[0] & spv::OpCodeMask;
    const bool isComposite = opcode == spv::OpConstantComposite ||
                             opcode == spv::OpSpecConstantComposite ||
                             opcode == spv::OpConstantNull;
    Words words(each.begin(), each.end());
    if (each.size() > 1 && newTypes.contains(opcode)) {
      emptied.insert(each[1]);
      words = instruction(spv::OpTypeStruct, {each[1]});
    } else if (each.size() > 2 &&
               (opcode == constantCompositeReplicate || opcode == specConstantCompositeReplicate ||
                opcode == extInstWithForwardRefs || (isComposite && emptied.contains(each[1])))) {
      words = instruction(spv::OpUndef, {each[1], each[2]});
    } else if (callbackOf(each) != 0 && functions.contains(callbackOf(each))) {
      words = instruction(spv::OpFunctionCall, {each[1], each[2], callbackOf(each)});
    } else if (opcode == spv::OpTypeFloat && each.size() == 4) {
      // The fourth word says that it is a bfloat16 or a float of 8 bits.
      words = instruction(spv::OpTypeInt, {each[1], each[2], 0});
    }
    copy.insert(copy.end(), words.begin(), words.end());
  }
  return copy;
}

}  // namespace pyro::shader::newer
