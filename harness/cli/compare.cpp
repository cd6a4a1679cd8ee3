#include "base/error.hpp"
#include "cli/gate.hpp"
#include "cli/runs.hpp"
#include "report/comparison.hpp"

namespace pyro::cli {
namespace {

class CompareCommand : public Command {
 public:
  Manual manual() const override {
    return {"compare", "Judge a run against baselines, by time, picture and accuracy. Needs no GPU",
            "  pyrobench compare results/before results/after\n"
            "  pyrobench compare baseline/* results/tonight --out results/tonight/gate\n"
            "  pyrobench compare results/reference results/mine --cross-device"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts({"RUNS", "", "The baseline run folders, and then the new one", true}, runs_);
    arguments.text({"--out", "DIR", "Write JSON, Markdown, JUnit and difference images there"},
                   out_);
    gate_.declareCrossDevice(arguments);
    gate_.declare(arguments);
  }

  void removeOldVerdict() const override { removeComparison(out_); }

  ExitCode run() override {
    if (runs_.size() < 2)
      throw InputError(
          "compare needs two run folders or more: the baselines, and then the new one");
    if (!out_.empty()) refuseForeignComparison(out_);
    std::vector<Run> baselines = loadRuns({runs_.begin(), runs_.end() - 1});
    const std::vector<Run> fresh = loadRuns({runs_.back()});
    if (baselines.empty() || fresh.empty())
      throw InputError("one side has no case, so nothing was compared");
    const Comparison comparison = gate_.compare(baselines, fresh);
    gate_.publish(comparison, out_, nameOf(comparison.verdict));
    return gate_.exitCodeOf(comparison);
  }

 private:
  std::vector<std::string> runs_;
  std::string out_;
  Gate gate_;
};

}  // namespace

std::unique_ptr<Command> makeCompare() {
  return std::make_unique<CompareCommand>();
}

}  // namespace pyro::cli
