#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/gate.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "report/comparison.hpp"

namespace pyro::cli {
namespace {

ChildProcess::Exit runQuietly(const Path& program, const std::vector<std::string>& arguments) {
  return runToEnd(program, arguments, [](const std::string& /*line*/) {});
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
    extras_.declare(arguments);
    arguments.text({"--out", "DIR",
                    "Gets old/, new/ and the comparison. Default: a new folder under results/"},
                   out_);
    arguments.flag("--force", force_, "Replace the runs in --out");
    gate_.declare(arguments);
    device_.declare(arguments);
  }

  ExitCode run() override {
    Scenario scenario = scenario_.load();
    extras_.applyTo(scenario.measure);
    extras_.labels();
    filterCases(expandCases(scenario), scenario_.filter);
    if (const auto exit = runQuietly(oldProgram_, {"--version"}); exit.code != 0) {
      throw InputError("cannot run {} as a pyrobench program: with --version it {}", oldProgram_,
                       exit.description);
    }
    folder_ = out_.empty() ? newResultsFolder("ab-" + scenario.name) : Path(out_);
    const Path resolved = folder_ / "scenario.json";
    scenario_.refuseToOverwrite(resolved);
    refuseToOverwrite();
    const gpu::DeviceInfo device = device_.choose(&scenario);
    const FolderLock lock(folder_);
    clearFolder();
    const MeasureSettings& measure = scenario.measure;
    ownScenario().claim(resolved);
    writeFile(resolved, indented(writeMinimalScenario(scenario, folder_)));

    for (int round = 1; round <= measure.rounds || wantsMore(measure); ++round) {
      takeRoundOfBoth(round, flagsOfRound(round, measure), device);
      if (round == 1) requireBaseline();
      if (round == maxRounds) break;
    }
    settle(measure, device);
    const ExitCode verdict = gate_.judge({folder_ / "old"}, folder_ / "new", folder_);
    return verdict == success ? outcomeOf(loadRun(folder_ / "new", findWorkload)) : verdict;
  }

 private:
  // The list that holds the folder's scenario.json. Version 1 kept none, and left its runs beside
  // it.
  Ledger ownScenario() const {
    Ledger ledger(folder_, "ab");
    if (!ledger.isOnDisk() && holdsRun(folder_ / "old")) ledger.adopt(folder_ / "scenario.json");
    return ledger;
  }

  void refuseToOverwrite() const {
    ownScenario().refuseIfForeign(folder_ / "scenario.json");
    refuseForeignComparison(folder_);
    for (const char* side : {"old", "new"}) {
      const Ledger files = filesOfRun(folder_ / side);
      force_ ? refuseForeignFolder(files) : refuseToOverwriteRun(files);
    }
  }

  // Nothing is removed unless both sides are free.
  void clearFolder() const {
    const std::array locks{FolderLock(folder_ / "old"), FolderLock(folder_ / "new")};
    removeComparison(folder_);
    for (const char* side : {"old", "new"}) {
      Ledger files = filesOfRun(folder_ / side);
      removeRun(files);
    }
  }

  bool wantsMore(const MeasureSettings& measure) const {
    return std::ranges::any_of(loadRuns({folder_ / "old", folder_ / "new"}), [&](const Run& side) {
      return std::ranges::any_of(
          side.cases, [&](const CaseRecord& each) { return wantsAnotherRound(each, measure); });
    });
  }

  // Every case is timed until it has so many rounds, and none is timed more often.
  static std::vector<std::string> flagsOfWholeRound(int round) {
    return {"--rounds", std::to_string(round), "--until", "0"};
  }

  static std::vector<std::string> flagsOfRound(int round, const MeasureSettings& measure) {
    if (round <= measure.rounds) return flagsOfWholeRound(round);
    return {"--rounds",     std::to_string(measure.rounds),
            "--until",      fmt::format("{}", measure.until.value_or(0)),
            "--max-rounds", std::to_string(round)};
  }

  // While a case has probably regressed, both sides double their rounds. They take whole rounds,
  // which can be compared in pairs.
  void settle(const MeasureSettings& measure, const gpu::DeviceInfo& device) const {
    for (int taken = measure.rounds; taken < roundsAfterRetiming(taken, measure);) {
      std::vector<Run> old = loadRuns({folder_ / "old"});
      const Run fresh = loadFinishedRun(folder_ / "new", findWorkload);
      const std::vector<std::string> suspects = gate_.compare(old, fresh).casesToRetime();
      if (suspects.empty()) return;
      warn(fmt::format("timing {} again, to settle a probable regression", someOf(suspects)));
      for (const int target = roundsAfterRetiming(taken, measure); taken < target;) {
        ++taken;
        takeRoundOfBoth(taken, flagsOfWholeRound(taken), device);
      }
    }
  }

  // Old, new, new, old, ...: a steady drift then favours neither.
  void takeRoundOfBoth(int round, const std::vector<std::string>& flags,
                       const gpu::DeviceInfo& device) const {
    takeRound(round % 2 == 1, round, flags, device);
    takeRound(round % 2 == 0, round, flags, device);
  }

  void requireBaseline() const {
    const Run old = loadRun(folder_ / "old", findWorkload);
    if (std::ranges::any_of(old.cases, &CaseRecord::isTimed)) return;
    const CaseRecord& first = old.cases.at(0);
    throw DeviceError("{} could time no case, so there is nothing to compare with; {} is {}: {}",
                      oldProgram_, first.subject.name, nameOf(first.status()), first.reason());
  }

  void takeRound(bool old, int round, const std::vector<std::string>& rounds,
                 const gpu::DeviceInfo& device) const {
    const Path side = folder_ / (old ? "old" : "new");
    std::vector<std::string> words{"run",      folder_ / "scenario.json",    "--out",   side,
                                   "--device", std::to_string(device.index), "--resume"};
    words.insert(words.end(), rounds.begin(), rounds.end());
    const gpu::DeviceOptions& options = device_.options;
    const auto pass = [&](const char* flag, const std::string& value) {
      if (!value.empty()) words.push_back(fmt::format("{}={}", flag, value));
    };
    pass("--filter", scenario_.filter);
    pass("--profile", device_.profile);
    // The shaders and the labels belong to this build.
    for (const std::string& label : extras_.labelTexts) pass("--label", old ? "" : label);
    pass("--shaders", old ? "" : device_.shaderFolder);
    pass("--memory-limit", options.memoryLimitMib ? std::to_string(*options.memoryLimitMib) : "");
    pass("--hang-timeout", options.hangSeconds ? std::to_string(*options.hangSeconds) : "");
    if (options.validate) words.emplace_back("--validate");
    if (options.minimalLimits) words.emplace_back("--minimal-limits");

    const Path program = old ? Path(oldProgram_) : ownProgram();
    markUnreported(filesOfRun(side));
    const ChildProcess::Exit exit = runQuietly(program, words);
    const int code = exit.code.value_or(interrupted);
    // Failed cases and broken budgets are for the comparison to judge.
    if (code == success || ((code == couldNotRun || code == checkFailed) && hasReports(side)))
      return;
    const std::string who = old ? oldProgram_ : "this build";
    if (exit.code == badInput)
      throw InputError("{} refused the scenario or a flag; its message is above", who);
    throw DeviceError("{} {} in round {}", who, exit.description, round);
  }

  std::string oldProgram_;
  ScenarioFlags scenario_;
  RunFlags extras_;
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
