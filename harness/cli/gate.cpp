#include "cli/gate.hpp"

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/runs.hpp"
#include "record/folder.hpp"
#include "report/comparison.hpp"

namespace pyro::cli {

void Gate::declare(Arguments& arguments) {
  arguments.number({"--threshold", "PERCENT", "The smallest slowdown that fails. Default: 1"},
                   threshold_, 0, 1e6);
  arguments.number({"--floor", "MS", "A stage may always change by this much. Default: 0.02"},
                   floorMs_, 0, 1e6);
  arguments.number(
      {"--frame-tolerance", "LEVELS", "The change allowed in any 4x4 block of pixels. Default: 4"},
      frameTolerance_, 0, 2048);
  arguments.flag("--no-frames", noFrames_, "Do not compare the frames");
  arguments.flag("--strict", strict_, "Exit with 4 if the verdict is inconclusive");
  declareJson(arguments, json_);
}

ExitCode Gate::judge(const std::vector<std::string>& baselines, const Path& fresh, const Path& out,
                     bool crossDevice) const {
  const CompareOptions defaults;
  const std::vector<Run> before = loadRuns(baselines);
  const Run after = loadFinishedRun(fresh);
  const auto isElsewhere = [&](const Run& run) {
    return run.header.device.name != after.header.device.name;
  };
  const Comparison comparison = compareRuns(
      before, after,
      {threshold_.value_or(defaults.thresholdPercent), floorMs_.value_or(defaults.floorMs),
       frameTolerance_.value_or(defaults.frameTolerance), !noFrames_,
       crossDevice && std::ranges::any_of(before, isElsewhere)});
  print(json_ ? comparisonJson(comparison).pretty() : comparisonText(comparison));
  if (!out.empty()) writeComparison(comparison, out);
  if (comparison.verdict == Verdict::regressed) return checkFailed;
  return strict_ && comparison.verdict == Verdict::inconclusive ? inconclusive : success;
}

}  // namespace pyro::cli
