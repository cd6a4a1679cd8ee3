#pragma once

#include "compiler/hlsl/symbols.hpp"

namespace compiler {

// Rewrites the operators, casts and calls that glslang gets wrong or lacks. It returns the
// functions that the text then needs before it, on one line.
std::string correctExpressions(Tokens& tokens, const Symbols& symbols);

}  // namespace compiler
