// Running another program to its end. system/ implements this.
#pragma once

#include <optional>
#include <set>

#include "base/system.hpp"

namespace pyro {

// What becomes of a program's standard output. If it is `shown`, both of its streams go to this
// program's error stream.
enum class StandardOutput { mixedWithErrors, dropped, keptApart, shown };

struct CommandOptions {
  Path folder{};  // It runs there, if that is not empty.
  double patienceSeconds = 300;
  bool watchesFiles = false;
  Environment environment{};
  StandardOutput standardOutput = StandardOutput::mixedWithErrors;
  // It is called several times a second, for as long as the program runs.
  std::function<void()> meanwhile = [] {};
};

struct CommandResult {
  std::string failure;   // such as "ended with exit code 1", or empty after a success
  std::string output;    // the start of what it wrote to both of its streams
  std::string lastLine;  // of that
  // Each path that it or a process under it opened or looked for, from the root. A folder
  // that was listed has a * at its end. It is missing if
  // they were not watched, which a system may forbid.
  std::optional<std::set<Path>> paths{};
  std::string standardOutput{};  // all of it, if it was kept apart
};

// The first word is the program. No shell reads the words. Several threads may call this at once.
CommandResult runCommand(const std::vector<std::string>& words, const CommandOptions& options);

struct ProgramEnd {
  int code;            // the program's own, or 128 plus the signal that ended it
  std::string signal;  // the name of that
};

// Runs a program as a shell would: with this one's streams, and with each signal that is sent to
// this one.
ProgramEnd runInForeground(const std::vector<std::string>& words, const Environment& environment);

}  // namespace pyro
