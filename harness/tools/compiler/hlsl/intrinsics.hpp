// The intrinsic functions that glslang gets wrong or lacks, written in HLSL that it gets right.
#pragma once

#include "compiler/hlsl/syntax.hpp"

namespace compiler {

// What goes before, between and after the arguments of a call in its place. It is empty for a call
// that needs no such change.
std::vector<std::string> expansionOf(const std::string& function, size_t arguments);

// Whether it is a function of one argument that glslang may have to convert.
bool convertsItsArgument(const Token& function);

// The overloads of pyro_FUNCTION, which takes the place of the function. It is empty if there are
// none.
std::string overloadsOf(const std::string& function);
// The overloads of pyro_TYPE, which converts its argument as a cast to that matrix type does.
std::string conversionsTo(const NumberType& matrix);

}  // namespace compiler
