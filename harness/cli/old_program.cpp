#include "cli/old_program.hpp"

#include "base/error.hpp"
#include "cli/ci.hpp"
#include "cli/workloads.hpp"

namespace pyro::cli {
namespace {

ChildProcess::Exit runQuietly(const Path& program, const std::vector<std::string>& arguments) {
  return runToEnd(
      program, arguments, [](const std::string& /*line*/) {}, withoutCiLabels());
}

class ProgramSide : public Side {
 public:
  ProgramSide(std::string program, std::vector<std::string> words, Path folder)
      : program_(std::move(program)), words_(std::move(words)), folder_(std::move(folder)) {}

  Path folder() const override { return folder_; }

  void measure(const MeasureSettings& rounds, Progress& /*progress*/) override {
    std::vector<std::string> words = words_;
    words.insert(words.end(), {"--rounds", std::to_string(rounds.rounds), "--until",
                               fmt::format("{}", rounds.until.value_or(0))});
    if (rounds.maxRounds)
      words.insert(words.end(), {"--max-rounds", std::to_string(*rounds.maxRounds)});
    markUnreported(filesOfRun(folder_));
    const ChildProcess::Exit exit = runQuietly(program_, words);
    const int code = exit.code.value_or(interrupted);
    // Failed cases and broken budgets are for the comparison to judge.
    if (code == success || ((code == couldNotRun || code == checkFailed) && hasReports(folder_)))
      return;
    if (code == badInput)
      throw InputError("{} refused the scenario or a flag; its message is above", program_);
    throw DeviceError("{} {} in round {}", program_, exit.description,
                      rounds.maxRounds.value_or(rounds.rounds));
  }

 private:
  std::string program_;
  std::vector<std::string> words_;
  Path folder_;
};

}  // namespace

void requirePyrobench(const std::string& program) {
  if (const auto exit = runQuietly(program, {"--version"}); exit.code != 0) {
    throw InputError(
        "cannot run {} as a pyrobench program: with --version it {}. To compare with a commit, "
        "give --base",
        program, exit.description);
  }
}

std::unique_ptr<Side> sideOfProgram(const std::string& program, const Path& scenario,
                                    const RunJob& fresh, const gpu::DeviceInfo& device,
                                    const Path& folder) {
  std::vector<std::string> words{
      "run", scenario, "--out", folder, "--device", std::to_string(device.index), "--resume"};
  const gpu::DeviceOptions& options = fresh.flags().options;
  const auto pass = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.push_back(fmt::format("{}={}", flag, value));
  };
  pass("--filter", fresh.run().header.filter);
  pass("--profile", fresh.flags().profile);
  pass("--memory-limit", options.memoryLimitMib ? std::to_string(*options.memoryLimitMib) : "");
  pass("--hang-timeout", options.hangSeconds ? std::to_string(*options.hangSeconds) : "");
  if (options.validate) words.emplace_back("--validate");
  if (options.minimalLimits) words.emplace_back("--minimal-limits");
  return std::make_unique<ProgramSide>(program, words, folder);
}

}  // namespace pyro::cli
