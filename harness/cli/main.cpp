#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace pyro::cli {
namespace {

ExitCode runCommandLine(const std::vector<std::string>& words) {
  const std::vector<std::unique_ptr<Command>> commands = makeCommands();
  Command* command = parseCommandLine(commands, words);
  const ExitCode code = command ? command->run() : success;
  flushOutput();
  throwIfInterrupted();
  return code;
}

ExitCode fail(std::string_view message, ExitCode code) {
  warn(message);
  return code;
}

}  // namespace

std::vector<std::unique_ptr<Command>> makeCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {makeRun, makeScenario, makeCapture, makeExplain, makeTune, makeAb, makeNightly, makeBisect,
        makeCompare, makeHistory, makeReport, makeMerge, makeDevices, makeVerify, makeMicro,
        makeSolve, makeShaders, makeWorker, makeManual}) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace pyro::cli

int main(int count, char** words) {
  using namespace pyro::cli;
  try {
    pyro::handleSignals(interrupted);
    return runCommandLine({words, words + count});
  } catch (const pyro::Interrupted& error) {
    return fail(error.what(), interrupted);
  } catch (const pyro::InputError& error) {
    return fail(error.what(), badInput);
  } catch (const std::bad_alloc&) {
    return fail("the host is out of memory", couldNotRun);
  } catch (const std::exception& error) {
    return fail(error.what(), couldNotRun);
  }
}
