// Questions to the user's git repository. Nothing here changes it.
#pragma once

#include "base/system.hpp"

namespace pyro::git {

// A commit is named by its full hash.
using Commit = std::string;

std::string shortName(const Commit& commit);

class Repository {
 public:
  // The one whose working tree holds the folder. Nothing if there is none.
  static std::optional<Repository> around(const Path& folder, std::string* whyNot = nullptr);

  const Path& root() const { return root_; }

  // These two fail with the cause, and with its cure in a shallow clone.
  Commit resolve(const std::string& revision) const;
  Commit mergeBaseWithHead(const std::string& revision) const;

  std::string subjectOf(const Commit& commit) const;
  // Whether a tracked file differs from HEAD's.
  bool isDirty() const;
  bool ignores(const Path& path) const;
  // Relative to the root.
  std::vector<std::string> filesOf(const Commit& commit) const;
  // A sentence to follow the news that some history is missing. It is empty for a full clone.
  std::string adviceIfShallow() const;

  // The commits that descend from `first` and lead to `last`, which is among them.
  std::vector<Commit> commitsBetween(const Commit& first, const Commit& last) const;
  // The ancestors of `bad` that are those of no good commit. The first divides them best.
  std::vector<Commit> bisectionOrder(const Commit& bad, const std::vector<Commit>& good) const;

  // The standard output of git. It fails with git's message.
  std::string ask(std::vector<std::string> arguments, const Environment& environment = {}) const;

 private:
  explicit Repository(Path root) : root_(std::move(root)) {}
  std::optional<std::string> tryToAsk(std::vector<std::string> arguments) const;

  Path root_;
};

}  // namespace pyro::git
