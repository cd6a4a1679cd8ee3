#include "analysis/merge.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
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
    const std::vector<Run> runs = loadRuns(runs_);
    for (const Run& each : runs) {
      if (isSameFile(each.folder, out_))
        throw InputError("--out {}: this is one of the runs to merge", out_);
    }
    force_ ? refuseForeignFiles(filesOfRun(out_)) : refuseToOverwriteRun(filesOfRun(out_));
    ConsoleProgress progress;
    checkMergeable(runs, progress);

    const FolderLock lock(out_);
    Ledger files = filesOfRun(out_);
    removeRun(files);
    const WriteWatch recording = beginRun(files);
    const Run merged = mergeRuns(runs, out_, commandLine);
    writeReports(merged);
    printLine(
        fmt::format("{} merged into {}: {}, {}", counted(runs.size(), "run"), out_,
                    counted(merged.cases.size(), "case"),
                    counted(static_cast<size_t>(merged.header.scenario.measure.rounds), "round")));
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
