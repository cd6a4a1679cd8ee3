#pragma once

#include "shader/module.hpp"

namespace pyro::shader {

// GLSL with the same bindings and constants. Nothing if the module uses what SPIRV-Cross lacks.
std::optional<std::string> decompile(const Module& module);

}  // namespace pyro::shader
