#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/ci.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/gate.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "record/store.hpp"
#include "report/comparison.hpp"
#include "report/history_tables.hpp"
#include "report/html.hpp"

namespace pyro::cli {
namespace {

// A night that was measured, and what becomes of it.
class Night {
 public:
  Night(const Store& store, const Gate& gate, const Path& out, ExitCode outcome)
      : store_(store), gate_(gate), run_(loadFinishedRun(out, findWorkload)), outcome_(outcome) {}

  void writeTrend() const {
    store_.addNight(run_);
    std::vector<Run> nights = loadIntactRuns(store_.nights());
    arrangeByTime(nights);
    writeFile(run_.folder / "trend.html", htmlReport(nights));
    writeFile(run_.folder / "history.csv",
              historyTable(nights, findHistory(pointersTo(nights))).csv());
  }

  ExitCode accept() const {
    if (outcome_ != success || std::ranges::none_of(run_.cases, &CaseRecord::isTimed)) {
      summarize(
          "## pyrobench: not accepted, because a case or a budget failed, or no case is ok. The "
          "baseline stays.");
      return outcome_ == success ? couldNotRun : outcome_;
    }
    const std::string heading = "accepted as the first night of a new baseline";
    std::string summary = "## pyrobench: " + heading;
    try {
      if (std::vector<Run> old = loadBaseline(); !old.empty()) {
        const Comparison comparison = gate_.compare(old, run_);
        gate_.publish(comparison, run_.folder / "gate", heading);
        summary = comparisonMarkdown(comparison, heading);
      }
    } catch (const InputError& error) {
      summary += "\n\nIt cannot be compared with the old one: " + escapeMarkdown(error.what());
    }
    try {
      store_.replaceBaseline(run_);
    } catch (const WriteError&) {
      removeComparison(run_.folder / "gate");
      throw;
    }
    summarize(summary);
    if (!std::ranges::all_of(run_.cases, [&](const CaseRecord& each) { return isGateable(each); }))
      summarize(
          "Its times are too uncertain to gate at this threshold. Accept a run with more --rounds "
          "or --max-rounds.");
    return success;
  }

  ExitCode judge() const {
    std::vector<Run> baseline = loadBaseline();
    if (baseline.empty()) {
      summarize("## pyrobench: there is no baseline. Run once with --accept.");
      return badInput;
    }
    const Comparison comparison = gate_.compare(baseline, run_);
    const std::string verdict = nameOf(comparison.verdict);
    gate_.publish(comparison, run_.folder / "gate", verdict);
    summarize(comparisonMarkdown(comparison, verdict));
    if (comparison.verdict == Verdict::inconclusive)
      annotate("The night is inconclusive: " + tally(comparison));
    if (const ExitCode code = gate_.exitCodeOf(comparison); code != success) return code;
    if (outcome_ != success) return outcome_;
    if (comparison.judged() == 0) return inconclusive;

    // Any other night would count as noise between nights, and blunt the gate for good.
    if (std::ranges::count(comparison.cases, Verdict::unchanged, &CaseComparison::verdict) <
        std::ssize(comparison.cases)) {
      summarize(fmt::format(
          "This night passes, but not all of it is unchanged, so it stays out of the baseline ({} "
          "of {} nights). "
          "After a gain, a new case or a new driver, look at the frames and accept again.",
          baseline.size(), Store::baselineNights));
    } else if (baseline.size() < Store::baselineNights) {
      store_.addToBaseline(run_);
    }
    return success;
  }

 private:
  bool isGateable(const CaseRecord& record) const {
    const CompareOptions options = gate_.options();
    return !record.isTimed() || canBeGated(record, options.thresholdPercent, options.floorMs);
  }

  std::vector<Run> loadBaseline() const {
    std::vector<Run> nights = loadIntactRuns(store_.baseline());
    std::erase_if(nights, [&](const Run& night) {
      return gate_.options().frames &&
             std::ranges::any_of(night.cases, [&](const CaseRecord& record) {
               const auto fault = frameFault(night.folder, record);
               if (fault)
                 warn(fmt::format("warning: {} is skipped: {}", night.folder.string(), *fault));
               return fault.has_value();
             });
    });
    return nights;
  }

  const Store& store_;
  const Gate& gate_;
  Run run_;
  ExitCode outcome_;
};

class NightlyCommand : public Command {
 public:
  Manual manual() const override {
    return {
        "nightly",
        "One night of performance CI: run, compare with a stored baseline, keep the night",
        "  pyrobench nightly --accept ~/store results/tonight matrix --grid 256 --require-gpu\n"
        "  pyrobench nightly ~/store results/tonight matrix --grid 256 --require-gpu\n"
        "  COMPARE_FLAGS='--threshold 2 --strict' pyrobench nightly ~/store results/tonight fire"};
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
    declareJson(arguments, json_);
    device_.declare(arguments);
  }

  // Last night's files must not pass for tonight's if the run cannot start.
  void removeOldVerdict() const override {
    if (!isFolder(out_)) return;
    const FolderLock lock(out_);
    removeComparison(Path(out_) / "gate");
    markUnreported(out_);
    for (const char* name : {"trend.html", "history.csv"}) removeFile(Path(out_) / name);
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
    parseFlags(environmentVariable("COMPARE_FLAGS").value_or(""), "COMPARE_FLAGS",
               [&](Arguments& arguments) {
                 gate_.declare(arguments);
                 gate_.declareCrossDevice(arguments);
               });
    const std::vector<std::string> words = wordsOfRun();
    const Store store(store_);
    const Path program = environmentVariable("PYROBENCH").value_or(ownProgram());
    const ChildProcess::Exit exit = runToEnd(program, words, printLine);
    if (exit.code == badInput) throw InputError("the run was refused; its message is above");
    if (!hasReports(out_) || !exit.code) throw DeviceError("the run {}", exit.description);

    const Night night(store, gate_, out_, static_cast<ExitCode>(*exit.code));
    night.writeTrend();
    return accept_ ? night.accept() : night.judge();
  }

  std::vector<std::string> wordsOfRun() const {
    std::vector<std::string> words(commandLine.begin() + 2, commandLine.end());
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
    words.insert(words.end(), {"--force", "--out", out_});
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
