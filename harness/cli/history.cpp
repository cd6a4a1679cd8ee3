#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/runs.hpp"
#include "report/history_tables.hpp"

namespace pyro::cli {
namespace {

class HistoryCommand : public Command {
 public:
  Manual manual() const override {
    return {"history",
            "List each case over many runs, and find when and why it changed. Needs no GPU",
            "  pyrobench history ~/store/nights/*\n"
            "  pyrobench history ~/store/nights/* --csv > nights.csv\n"
            "  pyrobench history ~/store/nights/* --csv --passes > passes.csv"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts({"RUNS", "", "Run folders, in any order", true}, folders_);
    arguments.number(
        {"--threshold", "PERCENT", "The smallest change that is reported. Default: 0.5"},
        threshold_, 0, 1e6);
    arguments.flag("--csv", csv_, "Print CSV in place of the table");
    arguments.flag("--passes", passes_, "Give a row for each pass of each case");
    declareJson(arguments, json_);
  }

  ExitCode run() override {
    if (csv_ && json_) throw InputError("give one of --csv and --json");
    std::vector<Run> runs = loadIntactRuns({folders_.begin(), folders_.end()});
    if (runs.empty()) throw InputError("none of these folders holds a finished run");
    arrangeByTime(runs);
    const std::vector<Change> changes =
        findHistory(pointersTo(runs), threshold_.value_or(defaultSmallestChangePercent));
    if (json_) {
      Json document = historyJson(runs, changes);
      if (passes_) document["passes"] = passHistoryTable(runs).records();
      print(indented(document));
    } else if (csv_) {
      print((passes_ ? passHistoryTable(runs) : historyTable(runs, changes)).csv());
    } else {
      print((passes_ ? passTimesTable(runs) : timesTable(runs)).text());
      printLine(fmt::format("\n{} in {}.", counted(changes.size(), "change"),
                            counted(runs.size(), "run")));
      if (!changes.empty()) print("\n" + changesTable(runs, changes).text());
    }
    return success;
  }

 private:
  std::vector<std::string> folders_;
  std::optional<double> threshold_;
  bool csv_ = false;
  bool passes_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> makeHistory() {
  return std::make_unique<HistoryCommand>();
}

}  // namespace pyro::cli
