#pragma once

#include <set>

#include "compiler/request.hpp"

namespace compiler {

// The local variable in which expressions.cpp has GetDimensions put the stride of a buffer.
inline constexpr std::string_view strideVariable = "pyro_stride";

// Replaces the instructions that would compute something else than Direct3D does. The buffers must
// be packed already.
void correctInstructions(Spirv& module, const std::set<std::string>& byteBuffers);

}  // namespace compiler
