// The calls to glslang.
#pragma once

#include <vector>

#include "compiler/request.hpp"

namespace compiler {

// The text with its includes and macros resolved. Its #line directives name the original places.
std::string preprocess(Request request);

struct Translation {
  std::vector<uint32_t> words;  // They are not optimized, and for HLSL not yet valid.
  std::vector<std::string> warnings;
};
Translation translate(const Request& request);

}  // namespace compiler
