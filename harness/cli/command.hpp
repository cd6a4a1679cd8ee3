#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace pyro::cli {

enum ExitCode : int {
  success = 0,
  checkFailed = 1,
  badInput = 2,
  couldNotRun = 3,
  inconclusive = 4,
  interrupted = 130
};

// Declares a command's arguments. It stands in front of CLI11, which is slow to compile.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  struct Help {
    const char* name;   // "--out", or "SCENARIO" for a positional argument
    const char* value;  // empty for a flag that takes none
    const char* text;   // null hides it
    bool required = false;
  };

  void flag(const char* name, bool& target, const char* text);
  void text(const Help& help, std::string& target);
  void texts(const Help& help, std::vector<std::string>& target);
  void integer(const Help& help, std::optional<int>& target, int lowest, int highest);
  void number(const Help& help, std::optional<double>& target, double lowest, double highest);
  // Collects what no other declaration takes.
  void rest(std::vector<std::string>& target);

  // Those that are not hidden.
  const std::vector<Help>& declared() const { return declared_; }

 private:
  void note(CLI::Option* option, const Help& help);

  CLI::App& app_;
  std::vector<Help> declared_;
};

class Command {
 public:
  virtual ~Command() = default;

  struct Manual {
    const char* name;
    const char* summary;  // null hides the command
    const char* examples;
  };
  virtual Manual manual() const = 0;
  virtual void declare(Arguments& arguments) = 0;
  virtual ExitCode run() = 0;
  // Called before run(), and also if the arguments are refused, when only some have been read.
  virtual void removeOldVerdict() const {}

  // Set before run().
  std::vector<std::string> commandLine;
};

std::unique_ptr<Command> makeRun();
std::unique_ptr<Command> makeCapture();
std::unique_ptr<Command> makeExplain();
std::unique_ptr<Command> makeDevices();
std::unique_ptr<Command> makeVerify();
std::unique_ptr<Command> makeSolve();
std::unique_ptr<Command> makeMicro();
std::unique_ptr<Command> makeCompare();
std::unique_ptr<Command> makeAb();
std::unique_ptr<Command> makeBisect();
std::unique_ptr<Command> makeNightly();
std::unique_ptr<Command> makeHistory();
std::unique_ptr<Command> makeTune();
std::unique_ptr<Command> makeMerge();
std::unique_ptr<Command> makeReport();
std::unique_ptr<Command> makeScenario();
std::unique_ptr<Command> makeShaders();
std::unique_ptr<Command> makeWorker();
std::unique_ptr<Command> makeManual();

// In the order of --help.
std::vector<std::unique_ptr<Command>> makeCommands();

// What --help and the man page say about the program as a whole.
inline constexpr const char* programSummary =
    "Times, checks, tunes and gates Vulkan compute work: your own shaders, any Vulkan program, or "
    "the built-in explosion simulator.";
inline constexpr std::array<std::pair<ExitCode, const char*>, 6> exitCodeMeanings{{
    {success, "Success"},
    {checkFailed, "A wrong result, a regression, or a budget that does not hold"},
    {badInput, "Bad usage or input"},
    {couldNotRun, "No usable device, a case that failed, or a write error"},
    {inconclusive, "A probable regression that could not be settled, or no sure answer"},
    {interrupted, "Interrupted"},
}};

std::vector<Arguments::Help> argumentsOf(Command& command);

// The command that the arguments choose. Null if they ask for help or the version, which is
// printed.
Command* parseCommandLine(const std::vector<std::unique_ptr<Command>>& commands,
                          const std::vector<std::string>& words);

}  // namespace pyro::cli
