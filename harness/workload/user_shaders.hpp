// From the user's files to SPIR-V.
#pragma once

#include "base/progress.hpp"
#include "gpu/device_info.hpp"
#include "workload/sources.hpp"

namespace pyro {

// A kernel that a scenario brings.
struct OwnKernel {
  std::string name;
  std::string source;
  std::string entry;  // empty for the default
};

// The files in `overlay` are SPIR-V under the names of the embedded shaders, or GLSL laid out as
// under kernels/. Only the kernels that a changed file reaches are compiled.
gpu::ShaderFiles loadReplacements(SourceFolder& folder, const Path& overlay, Progress& progress);
// A form of it for each combination of the axes that its text mentions.
gpu::ShaderFiles loadOwnKernel(SourceFolder& folder, const OwnKernel& kernel, Progress& progress);

// By the ending of its name.
bool isShaderSource(const Path& path);
bool isEmbeddedKernel(std::string_view name);

}  // namespace pyro
