// Starting a process, for the rest of system/.
#pragma once

#include <sys/types.h>

#include <functional>

#include "base/command.hpp"

namespace pyro {

struct Spawn {
  Path program;
  std::vector<std::string> words;  // The first is what the process calls itself.
  Environment environment{};
  // This runs in the child, which starts the program only if it returns true.
  std::function<bool()> prepare = [] { return true; };
  // This runs in the child if the program cannot be started, with the reason in errno.
  std::function<void()> failed = [] {};
};

// The child gets the signal handling that this program was started with, and is killed when the
// calling thread ends. If it cannot start the program, it exits with 127.
pid_t spawn(Spawn request);
// Sets how a signal is handled, and remembers for spawn() how it was handled before.
void setHandler(int signal, const struct sigaction& action);

// Kills the process, its children, their children and so on.
void killWithDescendants(pid_t process);
// Such as "ended with exit code 1" or "crashed (Segmentation fault)".
std::string describeExit(int status);

}  // namespace pyro
