#pragma once

#include "compiler/hlsl/packing.hpp"
#include "compiler/hlsl/syntax.hpp"

namespace compiler {

// Gives `const`, `static` and `packoffset` the meanings that they have in Direct3D.
PackOffsets correctDeclarations(Tokens& tokens, const Names& names, const std::string& entry);

}  // namespace compiler
