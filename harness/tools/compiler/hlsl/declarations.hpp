#pragma once

#include "compiler/hlsl/packing.hpp"
#include "compiler/hlsl/symbols.hpp"

namespace compiler {

// Gives `const`, `static`, `packoffset` and flat initializers the meanings that they have in
// Direct3D.
PackOffsets correctDeclarations(Tokens& tokens, const Symbols& symbols, const std::string& entry);

// In FXC and Unity, the variable of a `for` outlives its loop. This declares it before each loop
// after which it is used, and returns whether there was one.
bool hoistLoopVariable(Tokens& tokens, const std::string& name);

}  // namespace compiler
