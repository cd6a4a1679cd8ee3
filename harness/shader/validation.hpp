#pragma once

#include "shader/module.hpp"

namespace pyro::shader {

// Fails with the first rule of SPIR-V or Vulkan that the module breaks. A module from outside must
// pass this before anything reads it, since the reflection and the drivers trust what they are
// given.
void validate(const std::string& fileName, Words code);
// For a module that we have changed. Its blocks may have the layout of Direct3D.
void validateRewritten(Words code);

}  // namespace pyro::shader
