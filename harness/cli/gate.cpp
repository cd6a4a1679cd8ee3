#include "cli/gate.hpp"

#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "report/comparison.hpp"

namespace pyro::cli {

void Gate::declare(Arguments& arguments) {
  declareLimits(arguments);
  declareJson(arguments, json_);
}

void Gate::declareLimits(Arguments& arguments) {
  arguments.number({"--threshold", "PERCENT", "The smallest slowdown that fails. Default: 1"},
                   threshold_, 0, 1e6);
  arguments.number(
      {"--floor", "MS", "A stage or a dispatch may always change by this much. Default: 0.02"},
      floorMs_, 0, 1e6);
  arguments.number(
      {"--frame-tolerance", "LEVELS", "The change allowed in any 4x4 block of pixels. Default: 4"},
      frameTolerance_, 0, 2048);
  arguments.flag("--no-frames", noFrames_, "Do not compare the frames");
  arguments.flag("--strict", strict_, "Exit with 4 if any case is inconclusive");
}

void Gate::declareCrossDevice(Arguments& arguments) {
  arguments.flag("--cross-device", crossDevice_,
                 "Give ratios between different GPU models, without a verdict");
}

std::vector<std::string> Gate::withoutItsFlags(const std::vector<std::string>& words) {
  const std::map<std::string, bool> takesValue{
      {"--threshold", true},  {"--floor", true},   {"--frame-tolerance", true},
      {"--no-frames", false}, {"--strict", false}, {"--cross-device", false}};
  std::vector<std::string> rest;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto flag = takesValue.find(words[i].substr(0, words[i].find('=')));
    if (flag == takesValue.end()) {
      rest.push_back(words[i]);
    } else if (flag->second && flag->first == words[i]) {
      ++i;
    }
  }
  return rest;
}

CompareOptions Gate::options() const {
  const CompareOptions defaults;
  return {threshold_.value_or(defaults.thresholdPercent), floorMs_.value_or(defaults.floorMs),
          frameTolerance_.value_or(defaults.frameTolerance), !noFrames_};
}

Comparison Gate::compare(std::vector<Run>& baselines, const Run& fresh) const {
  const auto isFresh = [&](const Run& run) { return run.header.id == fresh.header.id; };
  const bool dropped =
      !std::ranges::all_of(baselines, isFresh) && std::erase_if(baselines, isFresh) > 0;
  CompareOptions chosen = options();
  chosen.crossDevice = crossDevice_ && std::ranges::any_of(baselines, [&](const Run& run) {
                         return !run.header.device.model().isSameAs(fresh.header.device.model());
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

ExitCode Gate::judge(const std::vector<std::string>& baselines, const Path& fresh,
                     const Path& out) const {
  std::vector<Run> before = loadRuns(baselines);
  const Run after = loadFinishedRun(fresh, findWorkload);
  const Comparison comparison = compare(before, after);
  publish(comparison, out, nameOf(comparison.verdict));
  return exitCodeOf(comparison);
}

}  // namespace pyro::cli
