#pragma once

#include "git/repository.hpp"

namespace pyro::git {

// The files of a repository in a temporary folder. It has an index of its own, so the repository
// never learns of it. The submodules that the user has checked out are included.
class Checkout {
 public:
  explicit Checkout(const Repository& repository);

  const Path& root() const { return root_; }
  // Only the files that differ are written, and those of a build stay. The next build can
  // therefore be incremental.
  void switchTo(const Commit& commit) const;
  // In place of a commit: the working tree as it is, without the files that git ignores.
  void copyWorkingTree() const;

 private:
  void writeTree(const Repository& repository, const Commit& commit, const Path& target) const;

  const Repository& repository_;
  TemporaryFolder scratch_;
  Path root_;
};

}  // namespace pyro::git
