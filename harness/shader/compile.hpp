#pragma once

#include "base/json.hpp"
#include "base/progress.hpp"
#include "shader/sources.hpp"

namespace pyro::shader {

struct Compilation {
  Sources sources;
  std::map<std::string, std::string> defines{};
  bool isHlsl = false;
  std::string entry = "main";
  // The module keeps its names, and what states no binding gets one.
  bool bindsByName = false;
};

// The SPIR-V of each, from the cache or from pyrobench-compile. An error names the file in `folder`
// and the line.
std::vector<std::string> compile(const std::vector<Compilation>& compilations,
                                 const SourceFolder& folder, Progress& progress);

// SPIR-V as a list of numbers, and back.
Json wordsOf(std::string_view spirv);
std::string spirvOf(const Json& words);

}  // namespace pyro::shader
