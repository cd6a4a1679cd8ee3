// The pragmas of Unity's compute shaders.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace pyro::shader {

using Defines = std::map<std::string, std::string>;

// The name and the defines of each `#pragma kernel`.
std::vector<std::pair<std::string, Defines>> unityKernelsIn(const std::string& text);

// Of the keywords of a `#pragma multi_compile`, those stay defined that are not 0. If none does,
// the first is defined.
void chooseUnityKeywords(const std::string& text, Defines& defines);

}  // namespace pyro::shader
