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
  constantCompositeReplicate = 4461,
  specConstantCompositeReplicate = 4462,
  typeCooperativeVector = 5288,
  cooperativeMatrixLoadTensor = 5367,
  cooperativeMatrixStoreTensor = 5368,
  typeTensorLayout = 5370,
  typeTensorView = 5371,
};

// Whether the module declares an extension that brings such parts.
bool isUsedIn(const Words& code);
// A copy with the same ids that SPIRV-Cross can read. Each newer type is an empty struct in it.
Words disguised(const Words& code);

}  // namespace pyro::shader::newer
