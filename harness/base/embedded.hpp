#pragma once

#include <span>
#include <string_view>

namespace pyro {

struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

// The build generates these; see cmake/Embed.cmake.
std::span<const EmbeddedFile> embeddedShaders();
// By their paths under kernels/.
std::span<const EmbeddedFile> embeddedSources();
std::span<const EmbeddedFile> embeddedScenarios();
std::span<const EmbeddedFile> embeddedMeshes();
std::span<const EmbeddedFile> embeddedReportAssets();

std::string_view programVersion();
// The commit that was built, with "-dirty" after local changes, or "unknown".
std::string_view programCommit();

}  // namespace pyro
