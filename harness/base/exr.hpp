#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include <string>
#include <vector>

namespace pyro {

// Linear RGB and alpha, row by row from the top, as an OpenEXR file of half floats.
std::string encodeExr(const std::vector<glm::vec4>& pixels, glm::ivec2 size);

}  // namespace pyro
