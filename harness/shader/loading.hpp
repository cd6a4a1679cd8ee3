// From the user's files to SPIR-V.
#pragma once

#include "base/progress.hpp"
#include "shader/library.hpp"
#include "shader/sources.hpp"

namespace pyro::shader {

enum class Language { glsl, hlsl, spirv };
constexpr auto choicesOf(Language /*tag*/) {
  return std::array{"glsl", "hlsl", "spirv"};
}
// By the ending of its name.
std::optional<Language> languageOf(const Path& source);
// Why a file with no known ending is refused.
std::string whyNoShader(const Path& source);

// How the user's own build compiles a shader.
struct CompileOptions {
  Defines defines{};
  std::vector<std::string> includeFolders{};
  std::string preamble{};
  std::optional<Language> language{};
  std::vector<std::string> compiler{};  // It is empty for ours.
  // Whether what is out of bounds reads as zeros and is not written. By default it does in HLSL.
  std::optional<bool> robust{};
};

// A kernel that a scenario brings.
struct UserKernel {
  std::string name;
  std::string source;
  std::string entry;  // empty for the default
  // With a tag, the kernel is compiled in just one form.
  std::string tag{};
  CompileOptions options{};
};

// The files in `overlay` are SPIR-V under the names of the embedded shaders, or GLSL laid out as
// under kernels/. Only the kernels that a changed file reaches are compiled.
Files loadReplacements(SourceFolder& folder, const Path& overlay, Progress& progress,
                       bool keepsLines = false);
// Embedded modules, compiled again so that they have line information. They are in the same order.
std::vector<Module> withLines(const std::vector<const Module*>& embedded);
// Without a tag, a kernel gets a form for each combination of the axes that its text mentions.
Files loadUserKernels(SourceFolder& folder, const std::vector<UserKernel>& kernels,
                      Progress& progress);

bool isEmbeddedKernel(std::string_view name);

}  // namespace pyro::shader
