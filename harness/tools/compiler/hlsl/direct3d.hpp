// glslang gives some HLSL another meaning than Direct3D does. The files of this folder correct
// that: in the text where the meaning would be lost in translation, and otherwise in the SPIR-V,
// before the optimizer can fold the wrong one into constants.
#pragma once

#include "compiler/front_end.hpp"

namespace compiler {

// `text` is the request's text after the preprocessor.
Translation translateHlsl(const Request& request, const std::string& text);

}  // namespace compiler
