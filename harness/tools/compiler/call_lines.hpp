#pragma once

#include <set>

#include "compiler/request.hpp"

namespace compiler {

// Every field is read by the same short function of an included file, so that function's line would
// say nothing of a kernel. These are the lines of such functions, by the id of their file.
using HelperLines = std::set<std::pair<Id, uint32_t>>;
HelperLines helperLinesIn(Spirv& module, const std::string& mainFile);

// Once the functions are inlined, and before anything is moved, this gives their code the lines
// that call them.
void moveToCallers(Spirv& module, const HelperLines& helpers);

}  // namespace compiler
