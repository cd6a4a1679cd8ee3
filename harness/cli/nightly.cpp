#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/ci.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/night.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "report/comparison.hpp"

namespace pyro::cli {
namespace {

class NightlyCommand : public Command {
 public:
  Manual manual() const override {
    return {"nightly",
            "One night of performance CI: run, compare with a stored baseline, keep the night",
            "  pyrobench nightly --accept ~/store results/tonight matrix --grid 256 --require-gpu\n"
            "  pyrobench nightly ~/store results/tonight matrix --grid 256 --require-gpu\n"
            "  pyrobench nightly ~/store results/tonight fire --threshold 2 --strict"};
  }

  // The flags of `run` are checked here, and then passed on as they were typed.
  void declare(Arguments& arguments) override {
    arguments.flag("--accept", accept_, "Start a new baseline from this night");
    arguments.text({"STORE", "", "The folder that lasts from night to night", true}, store_);
    arguments.text({"OUT", "", "Gets tonight's run, gate/, trend.html and history.csv", true},
                   out_);
    scenario_.declare(arguments, false);
    extras_.declare(arguments);
    arguments.text({"--shard", "I/N", "Run the I-th of N parts of equal cost"}, shard_);
    gate_.declareLimits(arguments);
    gate_.declareCrossDevice(arguments);
    declareJson(arguments, json_);
    device_.declare(arguments);
  }

  // Last night's files must not pass for tonight's if the run cannot start.
  void removeOldVerdict() const override {
    if (!isFolder(out_)) return;
    const FolderLock lock(out_);
    removeComparison(Path(out_) / "gate");
    Ledger files = filesOfRun(out_);
    // A night of version 1 kept no list of its files.
    const auto exists = [&](const char* name) { return pathExists(Path(out_) / name); };
    if (!files.isOnDisk() && !files.files().empty() && std::ranges::all_of(nightFiles, exists)) {
      for (const char* name : nightFiles) files.adopt(Path(out_) / name);
    }
    markUnreported(files);
    for (const char* name : nightFiles) files.remove(Path(out_) / name);
  }

  ExitCode run() override {
    try {
      return takeNight();
    } catch (const Error& error) {
      summarize("## pyrobench did not finish: " + escapeMarkdown(error.what()));
      throw;
    }
  }

 private:
  ExitCode takeNight() {
    const std::vector<std::string> words = wordsOfRun();
    refuseToOverwrite();
    const Store store(store_);
    std::vector<Run> baseline = loadBaseline(store, gate_);
    if (!accept_) refuseAnotherModel(baseline);

    const ChildProcess::Exit exit = measure(words, {"--force"});
    if (exit.code == badInput) throw InputError("the run was refused; its message is above");
    if (!hasReports(out_) || !exit.code) throw DeviceError("the run {}", exit.description);
    auto outcome = static_cast<ExitCode>(*exit.code);
    Run run = loadFinishedRun(out_, findWorkload);
    if (accept_) return Night(store, gate_, std::move(run), outcome).accept(baseline);

    const size_t firstRounds = roundsIn(run);
    // A case is timed again until it is settled, or gets no more rounds.
    for (std::vector<std::string> flags; !(flags = flagsToRetime(baseline, run)).empty();) {
      const size_t before = roundsIn(run);
      const int code = measure(words, flags).code.value_or(couldNotRun);
      if (code != badInput) outcome = static_cast<ExitCode>(code);
      run = loadFinishedRun(out_, findWorkload);
      if (roundsIn(run) <= before) break;
    }
    const bool wasRetimed = roundsIn(run) > firstRounds;
    return Night(store, gate_, std::move(run), outcome).judge(baseline, wasRetimed);
  }

  void refuseToOverwrite() const {
    const Ledger files = filesOfRun(out_);
    refuseForeignFolder(files);
    for (const char* name : nightFiles) files.refuseIfForeign(Path(out_) / name);
    refuseForeignComparison(Path(out_) / "gate");
  }

  // Before the night is spent on it. Another program may choose another device, and its run is
  // refused by the comparison.
  void refuseAnotherModel(const std::vector<Run>& baseline) const {
    if (baseline.empty() || gate_.allowsOtherModels() || environmentVariable("PYROBENCH")) return;
    requireSameModel(baseline.front(),
                     gpu::chooseDevice(gpu::listDevices(), device_.options).model(),
                     "tonight's run would be");
  }

  ChildProcess::Exit measure(std::vector<std::string> words,
                             const std::vector<std::string>& flags) const {
    words.insert(words.end(), flags.begin(), flags.end());
    words.insert(words.end(), {"--out", out_});
    return runToEnd(environmentVariable("PYROBENCH").value_or(ownProgram()), words, printLine);
  }

  static size_t roundsIn(const Run& run) {
    size_t rounds = 0;
    for (const CaseRecord& record : run.cases) rounds += record.rounds.size();
    return rounds;
  }

  // None if no case that has probably regressed can have more rounds.
  std::vector<std::string> flagsToRetime(std::vector<Run>& baseline, const Run& run) const {
    if (baseline.empty()) return {};
    std::vector<std::string> suspects = gate_.compare(baseline, run).casesToRetime();
    const CaseIndex index(run);
    std::erase_if(suspects, [&](const std::string& name) {
      const auto rounds = static_cast<int>(index.find(name)->rounds.size());
      return roundsAfterRetiming(rounds, run.header.scenario.measure) == rounds;
    });
    if (suspects.empty()) return {};
    warn(fmt::format("timing {} again, to settle a probable regression", someOf(suspects)));
    std::vector<std::string> flags{"--resume"};
    for (const std::string& name : suspects) flags.push_back("--retime=" + name);
    return flags;
  }

  std::vector<std::string> wordsOfRun() const {
    std::vector<std::string> words =
        Gate::withoutItsFlags({commandLine.begin() + 2, commandLine.end()});
    for (const std::string& own : {std::string("--accept"), store_, out_}) {
      if (const auto word = std::ranges::find(words, own); word != words.end()) words.erase(word);
    }
    words.insert(words.begin(), "run");
    for (const auto& [name, value] : labelsFromCi()) {
      if (!extras_.labels().contains(name))
        words.push_back(fmt::format("--label={}={}", name, value));
    }
    if (!extras_.until && (scenario_.source.empty() || !scenario_.load().measure.until))
      words.push_back(fmt::format("--until={}", gate_.options().thresholdPercent));
    return words;
  }

  bool accept_ = false;
  std::string store_;
  std::string out_;
  ScenarioFlags scenario_;
  RunFlags extras_;
  DeviceFlags device_;
  std::string shard_;
  bool json_ = false;
  Gate gate_;
};

}  // namespace

std::unique_ptr<Command> makeNightly() {
  return std::make_unique<NightlyCommand>();
}

}  // namespace pyro::cli
