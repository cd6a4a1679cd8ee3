#pragma once

#include "compiler/request.hpp"

namespace compiler {

// Optimizes as `glslc -O` does. It refuses a module that is not valid afterwards.
Words optimize(Words words, const Request& request);

}  // namespace compiler
