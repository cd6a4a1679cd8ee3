// Running another program to its end. system/ implements this.
#pragma once

#include <optional>
#include <set>

#include "base/files.hpp"

namespace pyro {

struct CommandOptions {
  Path folder{};  // It runs there, if that is not empty.
  double patienceSeconds = 300;
  bool watchesFiles = false;
};

struct CommandResult {
  std::string failure;  // such as "ended with exit code 1", or empty after a success
  std::string output;   // the start of what it wrote to both of its streams
  // Each path that it or a process under it opened or looked for, from the root. A folder
  // that was listed has a * at its end. It is missing if
  // they were not watched, which a system may forbid.
  std::optional<std::set<Path>> paths{};
};

// The first word is the program. No shell reads the words. Several threads may call this at once.
CommandResult runCommand(const std::vector<std::string>& words, const CommandOptions& options);

}  // namespace pyro
