#include "base/error.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/gate.hpp"
#include "cli/runs.hpp"
#include "record/folder.hpp"

namespace pyro::cli {
namespace {

ChildProcess::Exit runQuietly(const Path& program, const std::vector<std::string>& arguments) {
  ChildProcess child(program, arguments);
  // No patience is needed here: the program watches its own workers.
  while (child.readLine(std::numeric_limits<double>::infinity())) {
  }
  return child.wait();
}

class AbCommand : public Command {
 public:
  Manual manual() const override {
    return {"ab", "Alternate rounds of an older build and this one on one device, then compare",
            "  pyrobench ab ../main/build/pyrobench fire\n"
            "  pyrobench ab /usr/bin/pyrobench matrix --grid 256 --filter fp16 --rounds 10 --out "
            "results/ab"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"OLD_PROGRAM", "", "The pyrobench to compare with", true}, oldProgram_);
    scenario_.declare(arguments, true);
    arguments.text({"--out", "DIR",
                    "Gets old/, new/ and the comparison. Default: a new folder under results/"},
                   out_);
    arguments.flag("--force", force_, "Replace the runs in --out");
    gate_.declare(arguments);
    device_.declare(arguments);
  }

  ExitCode run() override {
    const Scenario scenario = scenario_.load();
    filterCases(expandCases(scenario), scenario_.filter);
    if (const auto exit = runQuietly(oldProgram_, {"--version"}); exit.code != 0) {
      throw InputError("cannot run {} as a pyrobench program: with --version it {}", oldProgram_,
                       exit.description);
    }
    folder_ = out_.empty() ? newResultsFolder("ab-" + scenario.name) : Path(out_);
    const Path resolved = folder_ / "scenario.json";
    scenario_.refuseToOverwrite(resolved);
    if (!force_) {
      for (const char* side : {"old", "new"}) refuseToOverwriteRun(folder_ / side);
      if (pathExists(resolved))
        throw InputError("{} would be overwritten; give --force", resolved.string());
    }
    const gpu::DeviceInfo device = device_.choose();
    const FolderLock lock(folder_);
    for (const char* side : {"old", "new"}) removeRun(folder_ / side);
    writeFile(resolved, writeMinimalScenario(scenario).pretty());

    // Old, new, new, old, ...: a steady drift then favours neither.
    for (int round = 1; round <= scenario.measure.rounds; ++round) {
      takeRound(round % 2 == 1, round, device);
      takeRound(round % 2 == 0, round, device);
      if (round == 1) requireBaseline();
    }
    const ExitCode verdict = gate_.judge({folder_ / "old"}, folder_ / "new", folder_, false);
    return verdict == success ? outcomeOf(loadRun(folder_ / "new")) : verdict;
  }

 private:
  void requireBaseline() const {
    const Run old = loadRun(folder_ / "old");
    if (std::ranges::any_of(old.cases, &CaseRecord::isTimed)) return;
    const CaseRecord& first = old.cases.at(0);
    throw DeviceError("{} could time no case, so there is nothing to compare with; {} is {}: {}",
                      oldProgram_, first.subject.name, nameOf(first.status()), first.reason());
  }

  void takeRound(bool old, int round, const gpu::DeviceInfo& device) const {
    const Path side = folder_ / (old ? "old" : "new");
    std::vector<std::string> words{
        "run",      folder_ / "scenario.json", "--out",    side,
        "--rounds", std::to_string(round),     "--device", std::to_string(device.index),
        "--resume"};
    const gpu::DeviceOptions& options = device_.options;
    const auto pass = [&](const char* flag, const std::string& value) {
      if (!value.empty()) words.push_back(fmt::format("{}={}", flag, value));
    };
    pass("--filter", scenario_.filter);
    pass("--profile", device_.profile);
    // These shaders belong to this build.
    pass("--shaders", old ? "" : options.shaderFolder);
    pass("--memory-limit", options.memoryLimitMib ? std::to_string(*options.memoryLimitMib) : "");
    pass("--hang-timeout", options.hangSeconds ? std::to_string(*options.hangSeconds) : "");
    if (options.validate) words.emplace_back("--validate");
    if (options.minimalLimits) words.emplace_back("--minimal-limits");

    const Path program = old ? Path(oldProgram_) : ownProgram();
    // It is written last, so a new one proves that the round was finished.
    removeFile(side / "summary.csv");
    const ChildProcess::Exit exit = runQuietly(program, words);
    // Failed cases are for the comparison to judge.
    if (exit.code == success || (exit.code == couldNotRun && pathExists(side / "summary.csv")))
      return;
    const std::string who = old ? oldProgram_ : "this build";
    if (exit.code == badInput)
      throw InputError("{} refused the scenario or a flag; its message is above", who);
    throw DeviceError("{} {} in round {}", who, exit.description, round);
  }

  std::string oldProgram_;
  ScenarioFlags scenario_;
  DeviceFlags device_;
  Gate gate_;
  std::string out_;
  Path folder_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> makeAb() {
  return std::make_unique<AbCommand>();
}

}  // namespace pyro::cli
