#include "cli/gate.hpp"

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "report/comparison.hpp"

namespace pyro::cli {

void Gate::declare(Arguments& arguments) {
  declareLimits(arguments);
  declareJson(arguments, json_);
}

void Gate::declareLimits(Arguments& arguments) {
  declareTolerances(arguments);
  arguments.flag("--strict", strict_, "Exit with 4 if any case is inconclusive");
}

void Gate::declareTolerances(Arguments& arguments) {
  arguments.number({"--threshold", "PERCENT", "The smallest slowdown that fails. Default: 1"},
                   threshold_, 0, 1e6);
  arguments.number(
      {"--floor", "MS", "A stage or a dispatch may always change by this much. Default: 0.02"},
      floorMs_, 0, 1e6);
  arguments.number(
      {"--frame-tolerance", "LEVELS", "The change allowed in any 4x4 block of pixels. Default: 4"},
      frameTolerance_, 0, 2048);
  arguments.flag("--no-frames", noFrames_, "Do not compare the frames");
}

void Gate::declareCrossDevice(Arguments& arguments) {
  arguments.flag("--cross-device", crossDevice_,
                 "Give ratios between different GPU models, without a verdict");
}

CompareOptions Gate::options() const {
  const CompareOptions defaults;
  return {threshold_.value_or(defaults.thresholdPercent), floorMs_.value_or(defaults.floorMs),
          frameTolerance_.value_or(defaults.frameTolerance), !noFrames_};
}

Comparison Gate::compare(std::vector<Run>& baselines, const std::vector<Run>& fresh) const {
  const auto isFresh = [&](const Run& run) {
    return std::ranges::any_of(fresh,
                               [&](const Run& each) { return each.header.id == run.header.id; });
  };
  const bool dropped =
      !std::ranges::all_of(baselines, isFresh) && std::erase_if(baselines, isFresh) > 0;
  CompareOptions chosen = options();
  chosen.crossDevice =
      crossDevice_ && std::ranges::any_of(baselines, [&](const Run& run) {
        return !run.header.device.model().isSameAs(fresh.front().header.device.model());
      });
  Comparison comparison = compareRuns(baselines, fresh, chosen);
  if (dropped)
    comparison.notices.emplace_back(
        "the new run was also given as a baseline, and is left out of those");
  return comparison;
}

void Gate::publish(const Comparison& comparison, const Path& out,
                   const std::string& heading) const {
  print(json_ ? indented(comparisonJson(comparison)) : comparisonText(comparison));
  if (!out.empty()) writeComparison(comparison, out, heading);
}

ExitCode Gate::exitCodeOf(const Comparison& comparison) const {
  if (comparison.verdict == Verdict::regressed) return checkFailed;
  const bool isInconclusive = comparison.verdict == Verdict::inconclusive;
  return comparison.unsettled() > 0 || (strict_ && isInconclusive) ? inconclusive : success;
}

}  // namespace pyro::cli
