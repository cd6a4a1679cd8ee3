// The parts of SPIR-V that are newer than Debian 12's headers and libraries. The numbers are those
// of Khronos's registry.
#pragma once

#include "shader/module.hpp"

namespace pyro::shader::newer {

enum Op : uint32_t {
  extInstWithForwardRefs = 4433,
  typeCooperativeMatrix = 4456,
  cooperativeMatrixLoad = 4457,
  cooperativeMatrixStore = 4458,
  cooperativeMatrixMulAdd = 4459,
  constantCompositeReplicate = 4461,
  specConstantCompositeReplicate = 4462,
  typeCooperativeVector = 5288,
  cooperativeMatrixReduce = 5366,
  cooperativeMatrixLoadTensor = 5367,
  cooperativeMatrixStoreTensor = 5368,
  cooperativeMatrixPerElement = 5369,
  typeTensorLayout = 5370,
  typeTensorView = 5371,
};

// The operand of an instruction on matrices that can be a function for it to call, or else 0.
inline uint32_t callbackOf(std::span<const uint32_t> words) {
  constexpr size_t shortest = 5;
  const uint32_t opcode = words[0] & 0xFFFFU;
  if (words.size() < shortest) return 0;
  if (opcode == cooperativeMatrixPerElement) return words[4];
  return opcode == cooperativeMatrixReduce || opcode == cooperativeMatrixLoadTensor ? words.back()
                                                                                    : 0;
}

// Whether the module declares an extension that brings such parts.
bool isUsedIn(const Words& code);
// A copy with the same ids that SPIRV-Cross can read. Each newer type is an empty struct in it,
// and an instruction with a callback is a call.
Words disguised(const Words& code);

}  // namespace pyro::shader::newer
