#pragma once

// Processes and signals. system/ implements this, as it does files.hpp and host.hpp.

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace pyro {

// Makes SIGINT and SIGTERM set a flag, and a closed pipe or a file size limit a write error. A
// process that does not heed the flag, because it waits in a driver, soon ends with `exitCode`.
void handleSignals(int exitCode);
void throwIfInterrupted();

// Freed memory stays with this process. Taking large blocks from the system again and again costs
// more than the work on them.
void keepFreedMemory();

Path ownProgram();
// The folder that it lies in, with its companions.
Path programFolder();
unsigned processId();
std::string hostName();
// The present time as 2026-01-31T23:59:59Z.
std::string utcNow();
std::optional<std::string> environmentVariable(const char* name);
bool errorStreamIsTerminal();
std::string readStandardInput();
// Where the user's programs keep what they can make again. Nothing if the user has no home.
std::optional<Path> userCacheFolder();

// Takes over the standard output and points it at the error stream, so that nothing a driver
// prints can mix with what is written to the result.
Descriptor claimStandardOutput();

// The address of a function in a library that is loaded at run time, or null.
void* findFunction(const char* library, const char* name);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Variables that a program gets in addition to those of this one, or in their place.
using Environment = std::map<std::string, std::string>;

// A process that reads `input`, writes lines, and never outlives this object or this process.
class ChildProcess {
 public:
  ChildProcess(const Path& program, const std::vector<std::string>& arguments,
               std::string_view input = {}, const Environment& environment = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // The next line, or nothing once the output has ended. A child that is silent for longer than
  // `patienceSeconds` is killed.
  std::optional<std::string> readLine(double patienceSeconds);

  struct Exit {
    std::optional<int> code;  // none if it was killed
    bool hung = false;
    std::string description;
  };
  Exit wait();

 private:
  int id_ = -1;
  Descriptor output_;
  std::string unread_;
  std::optional<double> hungAfter_;
};

// Runs a program that watches its own workers, for as long as it takes.
ChildProcess::Exit runToEnd(const Path& program, const std::vector<std::string>& arguments,
                            const std::function<void(const std::string& line)>& takeOutput,
                            const Environment& environment = {});

}  // namespace pyro
