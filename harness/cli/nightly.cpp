#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/ci.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/night.hpp"
#include "cli/workloads.hpp"
#include "report/comparison.hpp"

namespace pyro::cli {
namespace {

class NightlyCommand : public Command {
 public:
  Manual manual() const override {
    return {
        "nightly",
        "One night of performance CI: run, compare with a stored baseline, keep the night",
        "  pyrobench nightly --accept ~/store results/tonight matrix --grid 256 --require-gpu\n"
        "  pyrobench nightly ~/store results/tonight matrix --grid 256 --require-gpu\n"
        "  pyrobench nightly ~/store results/tonight bench/*.json --threshold 2 --strict\n"
        "  pyrobench nightly --accept --filter blur/wide ~/store results/tonight bench/*.json\n"
        "  pyrobench nightly --rename blur/wide=blur/tiled ~/store results/tonight bench/*.json"};
  }

  // The flags of `run` are checked here, and then passed on as they were typed.
  void declare(Arguments& arguments) override {
    arguments.flag("--accept", accept_,
                   "Start a new baseline from this night, or with --filter from those cases");
    edits_.declare(arguments);
    arguments.text({"STORE", "", "The folder that lasts from night to night", true}, store_);
    arguments.text({"OUT", "", "Gets tonight's run, gate/, trend.html and history.csv", true},
                   out_);
    suite_.declare(arguments, false);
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
  // The store is locked only between the runs, so that a team's runners can share it.
  ExitCode takeNight() {
    std::vector<Scenario> scenarios;
    for (const auto& [source, scenario] : suite_.loadAll()) scenarios.push_back(scenario);
    edits_.fitTo(scenarios);
    const std::vector<std::string> words = wordsOfRun(scenarios);
    refuseToOverwrite();
    checkStore();

    const ChildProcess::Exit exit = measure(words, {"--force"});
    if (exit.code == badInput) throw InputError("the run was refused; its message is above");
    if (!hasReports(out_) || !exit.code) throw DeviceError("the run {}", exit.description);
    auto outcome = static_cast<ExitCode>(*exit.code);
    std::optional<Night> night(std::in_place, store_, out_, scenarios, gate_, edits_);
    if (accept_) return night->accept(outcome);

    const size_t firstRounds = night->rounds();
    // A case is timed again until it is settled, or gets no more rounds.
    for (std::vector<std::string> suspects; !(suspects = night->casesToRetime()).empty();) {
      const size_t before = night->rounds();
      night.reset();
      warn(fmt::format("timing {} again, to settle a probable regression", someOf(suspects)));
      std::vector<std::string> flags{"--resume"};
      for (const std::string& name : suspects) flags.push_back("--retime=" + name);
      const int code = measure(words, flags).code.value_or(couldNotRun);
      if (code != badInput) outcome = static_cast<ExitCode>(code);
      if (night.emplace(store_, out_, scenarios, gate_, edits_).rounds() <= before) break;
    }
    return night->judge(outcome, night->rounds() > firstRounds);
  }

  void refuseToOverwrite() const {
    const Ledger files = filesOfRun(out_);
    refuseForeignFolder(files);
    for (const char* name : nightFiles) files.refuseIfForeign(Path(out_) / name);
    refuseForeignComparison(Path(out_) / "gate");
  }

  // Before the night is spent on it. Another program may choose another device, and its run is
  // refused afterwards.
  void checkStore() const {
    constexpr double patienceSeconds = 20;
    Store store(store_, patienceSeconds);
    if (accept_ || store.baseline().empty() || gate_.allowsOtherModels() ||
        environmentVariable("PYROBENCH"))
      return;
    requireBaselineFor(store, device_.findDevice().model());
  }

  ChildProcess::Exit measure(std::vector<std::string> words,
                             const std::vector<std::string>& flags) const {
    words.insert(words.end(), flags.begin(), flags.end());
    words.insert(words.end(), {"--out", out_});
    return runToEnd(environmentVariable("PYROBENCH").value_or(ownProgram()), words, printLine);
  }

  // The command line without what only `nightly` knows.
  std::vector<std::string> wordsOfRun(const std::vector<Scenario>& scenarios) const {
    const std::map<std::string, bool> takesValue{
        {"--accept", false},    {"--rename", true},  {"--drop", true},
        {"--threshold", true},  {"--floor", true},   {"--frame-tolerance", true},
        {"--no-frames", false}, {"--strict", false}, {"--cross-device", false}};
    std::vector<std::string> words;
    for (size_t i = 2; i < commandLine.size(); ++i) {
      const std::string& word = commandLine[i];
      const auto flag = takesValue.find(word.substr(0, word.find('=')));
      if (flag == takesValue.end()) {
        words.push_back(word);
      } else if (flag->second && flag->first == word) {
        ++i;
      }
    }
    for (const std::string& own : {store_, out_}) {
      if (const auto word = std::ranges::find(words, own); word != words.end()) words.erase(word);
    }
    words.insert(words.begin(), "run");
    // The program of $PYROBENCH may be one that does not label itself.
    for (const auto& [name, value] : extras_.labelsWithCi()) {
      if (!extras_.labels().contains(name))
        words.push_back(fmt::format("--label={}={}", name, value));
    }
    if (!extras_.until &&
        (scenarios.empty() || suite_.isSuite() || !scenarios.front().measure.until))
      words.push_back(fmt::format("--{}until={}", suite_.isSuite() ? "default-" : "",
                                  gate_.options().thresholdPercent));
    return words;
  }

  bool accept_ = false;
  std::string store_;
  std::string out_;
  CaseFlags edits_;
  SuiteFlags suite_;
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
