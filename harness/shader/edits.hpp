// Small changes to a compiled shader.
#pragma once

#include "shader/module.hpp"

namespace pyro::shader {

// Gives another group to a shader whose source fixes its local_size.
void setGroupSize(Words& code, glm::ivec3 size);
// Changes the format of one storage image or array of them, and of no other that shares its type.
void setImageFormat(Words& code, uint32_t variableId, Format format);

}  // namespace pyro::shader
