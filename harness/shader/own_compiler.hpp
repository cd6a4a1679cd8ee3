// Compiling with a command of the user's.
#pragma once

#include "base/progress.hpp"
#include "shader/cache.hpp"
#include "shader/sources.hpp"

namespace pyro::shader {

struct OwnCompilation {
  // {source}, {output}, {entry}, {defines} and {includes} are yet to be filled in.
  std::vector<std::string> command;
  std::string source;
  std::string entry;
  Defines defines;
  std::vector<std::string> includeFolders;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 in the generated code for a pointer.
  auto operator<=>(const OwnCompilation&) const = default;
};

// Each command runs in the folder, unless the cache has its result and nothing that it read has
// changed since. The results join the files that a run keeps. In a run's copy of the folder they
// are taken from there, and no command runs.
std::vector<Compiled> compile(const std::vector<OwnCompilation>& compilations, SourceFolder& folder,
                              Progress& progress);

}  // namespace pyro::shader
