#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/runs.hpp"
#include "report/html.hpp"
#include "report/sections.hpp"

namespace pyro::cli {
namespace {

class ReportCommand : public Command {
 public:
  Manual manual() const override {
    return {"report",
            "Write one HTML file for a run, several devices, or a trend over nights. Needs no GPU",
            "  pyrobench report results/reference results/mine --out devices.html\n"
            "  pyrobench report nights/* --out trend.html"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts({"RUNS", "", "Run folders", true}, runs_);
    arguments.text({"--out", "FILE.html", "The file to write", true}, out_);
    arguments.number(
        {"--threshold", "PERCENT", "The smallest change that a trend names. Default: 0.5"},
        threshold_, 0, 1e6);
  }

  ExitCode run() override {
    // This also keeps a slip of the hand from overwriting a run's own records.
    const std::string extension = lowercase(Path(out_).extension().string());
    if (isFolder(out_) || (extension != ".html" && extension != ".htm"))
      throw InputError("--out {}: expected a file name that ends in .html", out_);
    std::vector<Run> runs = loadRuns(runs_);
    arrangeByTime(runs);
    for (const Run& run : runs) warnOfEach(describeDamagedFrames(run));
    writeFile(out_, htmlReport(runs, threshold_.value_or(defaultSmallestChangePercent)));
    printLine("Report: " + out_);
    return success;
  }

 private:
  std::vector<std::string> runs_;
  std::string out_;
  std::optional<double> threshold_;
};

}  // namespace

std::unique_ptr<Command> makeReport() {
  return std::make_unique<ReportCommand>();
}

}  // namespace pyro::cli
