// From the user's files to SPIR-V.
#pragma once

#include "base/progress.hpp"
#include "shader/library.hpp"
#include "shader/sources.hpp"

namespace pyro::shader {

// A kernel that a scenario brings.
struct UserKernel {
  std::string name;
  std::string source;
  std::string entry;  // empty for the default
  // With a tag, the kernel is compiled in just one form, with these defines.
  std::string tag{};
  std::map<std::string, std::string> defines{};
};

// The files in `overlay` are SPIR-V under the names of the embedded shaders, or GLSL laid out as
// under kernels/. Only the kernels that a changed file reaches are compiled.
Files loadReplacements(SourceFolder& folder, const Path& overlay, Progress& progress);
// Without a tag, a kernel gets a form for each combination of the axes that its text mentions.
Files loadUserKernels(SourceFolder& folder, const std::vector<UserKernel>& kernels,
                      Progress& progress);

// By the ending of its name.
bool isShaderSource(const Path& path);
bool isEmbeddedKernel(std::string_view name);

}  // namespace pyro::shader
