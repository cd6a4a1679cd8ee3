// The pragmas and the headers of Unity's compute shaders.
#pragma once

#include "shader/sources.hpp"

namespace pyro::shader {

// The name and the defines of each `#pragma kernel`.
std::vector<std::pair<std::string, Defines>> unityKernelsIn(const std::string& text);

// Of the keywords of a `#pragma multi_compile`, those stay defined that are not 0. If none does,
// the first is defined.
void chooseUnityKeywords(const std::string& text, Defines& defines);

// A stand-in for one of Unity's own headers. It has their constants, their types of low precision
// and the uniforms of the camera, but none of their functions.
std::optional<std::string_view> unityInclude(const std::string& path);

}  // namespace pyro::shader
