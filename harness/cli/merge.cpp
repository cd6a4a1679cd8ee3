#include "analysis/merge.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/run_folder.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "record/suite.hpp"
#include "report/exports.hpp"

namespace pyro::cli {
namespace {

class MergeCommand : public Command {
 public:
  Manual manual() const override {
    return {"merge", "Join shards, or further rounds, into one run. Needs no GPU",
            "  pyrobench merge results/sweep/shard-* --out results/sweep/all\n"
            "  pyrobench merge results/morning results/evening --out results/day"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts({"RUNS", "", "Run folders", true}, runs_);
    arguments.text({"--out", "DIR", "The folder of the joined run", true}, out_);
    arguments.flag("--force", force_, "Replace the run in --out");
  }

  ExitCode run() override {
    std::vector<std::string> names;
    std::map<std::string, std::vector<Run>> parts;  // by scenario, if they are suites
    const bool isSuite = std::ranges::any_of(runs_, holdsSuite);
    for (const std::string& given : runs_) {
      for (const Path& place : runFoldersIn(given)) {
        if (isSameFile(given, out_) || isSameFile(place, out_) ||
            (holdsSuite(out_) && liesWithin(place, out_)))
          throw InputError("--out {}: this is one of the runs to merge", out_);
        Run run = loadFinishedRun(place, findWorkload);
        const std::string name = isSuite ? run.header.scenario.name : "";
        if (isSuite && !parts.contains(name)) names.push_back(name);
        parts[name].push_back(std::move(run));
      }
    }
    const RunFolder folder(out_, names, force_ ? OldRun::replace : OldRun::refuse);
    folder.refuseToOverwrite();
    ConsoleProgress progress;
    for (const auto& [name, runs] : parts) checkMergeable(runs, progress);

    const std::vector<FolderLock> locks = folder.lock();
    folder.begin();
    std::vector<Run> merged;
    for (const auto& [name, runs] : parts) {
      Ledger files = filesOfRun(folder.placeOf(name));
      const WriteWatch recording = beginRun(files);
      const Run& run = merged.emplace_back(mergeRuns(runs, files.folder(), commandLine));
      writeReports(run);
      printLine(
          fmt::format("{} merged into {}: {}, {}", counted(runs.size(), "run"), run.folder.string(),
                      counted(run.cases.size(), "case"),
                      counted(static_cast<size_t>(run.header.scenario.measure.rounds), "round")));
    }
    folder.finish(merged);
    return outcomeOf(merged);
  }

 private:
  std::vector<std::string> runs_;
  std::string out_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> makeMerge() {
  return std::make_unique<MergeCommand>();
}

}  // namespace pyro::cli
