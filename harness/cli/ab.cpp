#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/ci.hpp"
#include "cli/gate.hpp"
#include "cli/old_program.hpp"
#include "cli/pull_request.hpp"
#include "cli/run_folder.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "report/comparison.hpp"

namespace pyro::cli {
namespace {

class AbCommand : public Command {
 public:
  Manual manual() const override {
    return {"ab", "Alternate rounds of a commit or an older build with this one, then compare",
            "  pyrobench ab --base origin/main bench/*.json --out results/pull\n"
            "  pyrobench ab --base main game.json --build 'make -j8' --out results/pull\n"
            "  pyrobench ab ../main/build/pyrobench fire\n"
            "  pyrobench ab /usr/bin/pyrobench matrix --grid 256 --filter fp16 --rounds 10"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts({"SCENARIO", "",
                     "Files, or names of embedded scenarios. Without --base, the pyrobench to "
                     "compare with comes first",
                     true},
                    flags_.suite.sources);
    arguments.text(
        {"--base", "REV", "Compare the working tree with the merge base of REV and HEAD"}, base_);
    arguments.text({"--out", "DIR",
                    "Gets old/, new/ and the comparison. Default: a new folder under results/"},
                   out_);
    arguments.flag("--force", force_, "Replace the runs in --out");
    flags_.edits.declare(arguments);
    flags_.extras.declare(arguments);
    gate_.declare(arguments);
    flags_.declare(arguments);
  }

  // An earlier comment must not be posted for a comparison that could not start.
  void removeOldVerdict() const override {
    if (!force_ || base_.empty() || !isFolder(out_)) return;
    const FolderLock lock(out_);
    Ledger(out_, "ab").remove(Path(out_) / "comment.md");
    removeComparison(out_);
  }

  ExitCode run() override {
    if (base_.empty()) takeOldProgram();
    const codec::Named<Scenario> scenarios = flags_.loadScenarios();
    const std::string name = flags_.suite.isSuite() ? "suite" : scenarios.front().second.name;
    folder_ = out_.empty() ? newResultsFolder("ab-" + name) : Path(out_);
    refuseToOverwrite(scenarios);
    versions_ = base_.empty() ? planAgainstProgram(scenarios)
                              : pullRequest_.emplace(base_, flags_).plan(scenarios);

    const Machine machine(versions_.front().fresh.flags(), commandLine);
    const FolderLock lock(folder_);
    const std::array sides{sideFolder("old"), sideFolder("new")};
    clearFolder(sides);
    Alternation alternation;
    for (Versions& each : versions_) addSides(each, machine, sides, alternation);
    alternation.takePlannedRounds(
        [&](const Run& old, const Run& fresh) { requireBaseline(old, fresh); });
    settle(alternation);
    alternation.report();
    sides[0].finish(alternation.oldRuns());
    sides[1].finish(alternation.freshRuns());
    return judge(alternation);
  }

 private:
  void takeOldProgram() {
    std::vector<std::string>& sources = flags_.suite.sources;
    if (sources.size() < 2)
      throw InputError("ab needs --base REV and a scenario, or an older pyrobench and a scenario");
    if (!flags_.build.empty()) throw InputError("--build needs --base");
    oldProgram_ = sources.front();
    sources.erase(sources.begin());
    requirePyrobench(oldProgram_);
  }

  std::vector<Versions> planAgainstProgram(const codec::Named<Scenario>& scenarios) const {
    std::vector<Versions> all;
    for (const auto& [source, scenario] : scenarios) {
      if (std::optional<RunJob> job = flags_.jobInPlace(scenario))
        all.emplace_back(Versions{{}, std::move(*job)})
            .fresh.setLabels(flags_.extras.labelsWithCi());
    }
    return all;
  }

  // The scenario that another program gets.
  Path resolvedPath(const std::string& scenario) const {
    return flags_.suite.isSuite() ? folder_ / "scenarios" / (safeFileName(scenario) + ".json")
                                  : folder_ / "scenario.json";
  }

  // Version 1 kept no list of them, and left its runs beside its scenario.json.
  Ledger ownFiles() const {
    Ledger ledger(folder_, "ab");
    if (!ledger.isOnDisk() && holdsRun(folder_ / "old")) ledger.adopt(folder_ / "scenario.json");
    return ledger;
  }

  void refuseToOverwrite(const codec::Named<Scenario>& scenarios) const {
    const Ledger own = ownFiles();
    for (const auto& [source, scenario] : scenarios) {
      for (const Path& file : own.files()) refuseToOverwriteScenario(source, file);
      own.refuseIfForeign(base_.empty() ? resolvedPath(scenario.name) : folder_ / "comment.md");
    }
    refuseForeignComparison(folder_);
    for (const char* side : {"old", "new"}) {
      const Ledger files = filesOfRun(folder_ / side);
      force_ ? refuseForeignFolder(files) : refuseToOverwriteRun(files);
    }
  }

  RunFolder sideFolder(const std::string& side) const {
    std::vector<std::string> names;
    for (const auto& [old, fresh] : versions_) {
      if (side == "new" || base_.empty())
        names.push_back(fresh.scenario().name);
      else if (old)
        names.push_back(old->scenario().name);
    }
    if (!flags_.suite.isSuite()) names.clear();
    return {folder_ / side, names, OldRun::replace};
  }

  // Nothing is removed unless both sides are free.
  void clearFolder(const std::array<RunFolder, 2>& sides) const {
    for (const RunFolder& side : sides) side.refuseToOverwrite();
    const std::array locks{sides[0].lock(), sides[1].lock()};
    removeComparison(folder_);
    ownFiles().removeAll();
    for (const RunFolder& side : sides) side.begin();
  }

  void addSides(Versions& versions, const Machine& machine, const std::array<RunFolder, 2>& sides,
                Alternation& alternation) const {
    const Scenario scenario = versions.fresh.scenario();
    std::unique_ptr<Side> old;
    if (base_.empty()) {
      const Path resolved = resolvedPath(scenario.name);
      Ledger(folder_, "ab").claim(resolved);
      writeFile(resolved, indented(writeMinimalScenario(scenario, resolved.parent_path())));
      old = sideOfProgram(oldProgram_, resolved, versions.fresh, machine.device,
                          sides[0].placeOf(scenario.name));
    } else if (versions.old) {
      versions.old->prepare(machine);
      const Path place = sides[0].placeOf(versions.old->scenario().name);
      old = sideOf(std::move(*versions.old), place);
    }
    versions.fresh.prepare(machine);
    alternation.add(std::move(old),
                    sideOf(std::move(versions.fresh), sides[1].placeOf(scenario.name)),
                    scenario.measure);
  }

  void requireBaseline(const Run& old, const Run& fresh) const {
    const auto isTimed = [](const Run& run) {
      return std::ranges::any_of(run.cases, &CaseRecord::isTimed);
    };
    const CaseRecord& first = old.cases.at(0);
    // One scenario of a suite may well be too much for the device.
    if (isTimed(old) ||
        (flags_.suite.isSuite() && !isTimed(fresh) && first.status() == Status::skipped))
      return;
    const bool mayNeedBuild = !base_.empty() && flags_.build.empty() && old.workload().runsPrograms;
    throw DeviceError("{} could time no case, so there is nothing to compare with; {} is {}: {}{}",
                      base_.empty() ? oldProgram_ : "the merge base", first.subject.name,
                      nameOf(first.status()), first.reason(),
                      mayNeedBuild ? ". If the program must be built, give --build" : "");
  }

  std::vector<Run> baselinesOf(const Alternation& alternation) const {
    std::vector<Run> runs = flags_.edits.appliedTo(alternation.oldRuns());
    if (runs.empty()) throw InputError("--drop leaves no case to compare with");
    return runs;
  }

  void settle(Alternation& alternation) const {
    for (bool mayGoOn = true; mayGoOn;) {
      std::vector<Run> old = baselinesOf(alternation);
      const std::vector<Run> fresh = alternation.freshRuns();
      const std::vector<std::string> suspects = gate_.compare(old, fresh).casesToRetime();
      if (suspects.empty()) return;
      warn(fmt::format("timing {} again, to settle a probable regression", someOf(suspects)));
      mayGoOn = alternation.addRounds(
          [&](const std::string& name) { return std::ranges::count(suspects, name) > 0; });
    }
  }

  ExitCode judge(const Alternation& alternation) const {
    std::vector<Run> old = baselinesOf(alternation);
    const std::vector<Run> fresh = alternation.freshRuns();
    // Another program starts a moment later, and must not seem to be the newer side.
    for (Run& run : old) run.header.time = fresh.front().header.time;
    Comparison comparison = gate_.compare(old, fresh);
    if (pullRequest_) pullRequest_->complete(comparison);
    gate_.publish(comparison, folder_, nameOf(comparison.verdict));
    if (pullRequest_) {
      const std::string comment = comparisonComment(comparison, pullRequest_->subject());
      Ledger(folder_, "ab").claim(folder_ / "comment.md");
      writeFile(folder_ / "comment.md", comment);
      if (hasJobSummary()) summarize(comment);
    }
    const ExitCode verdict = gate_.exitCodeOf(comparison);
    return verdict == success ? outcomeOf(fresh) : verdict;
  }

  SideFlags flags_;
  Gate gate_;
  std::string base_;
  std::string out_;
  bool force_ = false;

  std::string oldProgram_;
  Path folder_;
  std::optional<PullRequest> pullRequest_;
  std::vector<Versions> versions_;
};

}  // namespace

std::unique_ptr<Command> makeAb() {
  return std::make_unique<AbCommand>();
}

}  // namespace pyro::cli
