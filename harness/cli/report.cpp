#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/runs.hpp"
#include "report/html.hpp"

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
  }

  ExitCode run() override {
    // This also keeps a slip of the hand from overwriting a run's own records.
    const std::string extension = lowercase(Path(out_).extension().string());
    if (isFolder(out_) || (extension != ".html" && extension != ".htm"))
      throw InputError("--out {}: expected a file name that ends in .html", out_);
    const std::vector<Run> runs = loadRuns(runs_);
    std::vector<const Run*> distinct;
    std::set<std::string> seen;
    for (const Run& each : runs) {
      if (seen.insert(each.header.id + each.header.time + each.header.device.name +
                      each.header.driver)
              .second) {
        distinct.push_back(&each);
      } else {
        warn(each.folder.string() + " is a run that was already given; it is shown once");
      }
    }
    writeFile(out_, htmlReport(distinct));
    printLine("Report: " + out_);
    return success;
  }

 private:
  std::vector<std::string> runs_;
  std::string out_;
};

}  // namespace

std::unique_ptr<Command> makeReport() {
  return std::make_unique<ReportCommand>();
}

}  // namespace pyro::cli
