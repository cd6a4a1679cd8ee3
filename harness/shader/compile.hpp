#pragma once

#include "base/json.hpp"
#include "base/progress.hpp"
#include "shader/cache.hpp"
#include "shader/sources.hpp"

namespace pyro::shader {

struct Compilation {
  Sources sources;
  Defines defines{};
  bool isHlsl = false;
  std::string entry = "main";
  // The module keeps its names, and what states no binding gets one.
  bool bindsByName = false;
  bool keepsLines = false;  // One that binds by name always does.
};

// Each is taken from the cache or from pyrobench-compile. An error names the file in `folder`
// and the line.
std::vector<Compiled> compile(const std::vector<Compilation>& compilations,
                              const SourceFolder& folder, Progress& progress);

// How many compilers run at a time. By default it is the number of cores.
size_t& compilerJobs();

// Tells the user each warning once, however many of the shaders have it.
void showWarnings(const std::vector<Compiled>& shaders, Progress& progress);
// Such as " with N=4, FAST=1", or nothing.
std::string withDefines(const Defines& defines);

// SPIR-V as a list of numbers, and back.
Json wordsOf(std::string_view spirv);
std::string spirvOf(const Json& words);

}  // namespace pyro::shader
