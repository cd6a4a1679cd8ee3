#pragma once

#include <map>

#include "base/files.hpp"

namespace pyro::explosion {

// Which .npy file of a folder holds which part of a starting state. They go by the names that the
// grids of a VDB may have.
class ArrayFolder {
 public:
  // Fails if two files differ in letter case alone.
  explicit ArrayFolder(const Path& folder);

  // The file of fuel, oxygen, temperature, density or velocity.
  std::optional<Path> fileOf(std::string_view field) const;
  // The file of one component of the velocity. It wins over that of the whole velocity.
  std::optional<Path> fileOfVelocityAlong(int axis) const;

  // All that the two above give.
  std::vector<Path> usedFiles() const;
  // The names of the other .npy files, but for those that a run writes beside its state.
  std::vector<std::string> unusedNames() const;

 private:
  std::optional<Path> firstOf(const std::vector<std::string>& names) const;

  std::map<std::string, Path> files_;  // by the name in lower case, without its ending
};

}  // namespace pyro::explosion
