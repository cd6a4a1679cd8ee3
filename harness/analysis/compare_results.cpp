#include <cmath>

#include "analysis/case_checks.hpp"
#include "analysis/frame_difference.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "record/folder.hpp"

namespace pyro {
namespace {

// How much an error may grow. One driver repeats its results exactly. Another rounds differently,
// and so reaches a different common state.
constexpr double sameDriverGrowth = 1.05;
constexpr double otherDriverGrowth = 2;
// Errors this small are FP32's own rounding.
constexpr double negligibleError = 1e-6;
// What a steady metric of a capture step may move by after a change of driver.
constexpr double totalsTolerance = 0.1;

bool hasGrown(std::optional<double> before, std::optional<double> after, double growth,
              double rounding = negligibleError) {
  return before && (!after || *after > *before * growth + rounding);
}

bool isWorse(const Metric& metric, const Capture& before, const Capture& after, double growth) {
  const auto errorIn = [&](const Capture& capture) -> std::optional<double> {
    const std::optional<double> value = valueOf(capture.metrics, metric.name);
    if (value && metric.asError) return metric.asError(*value);
    return value && metric.better == Metric::Better::higher ? 1 / *value : value;
  };
  return metric.isGated() && hasGrown(errorIn(before), errorIn(after), growth,
                                      std::max(negligibleError, after.roundingError.value_or(0)));
}

void noteWorse(std::string_view column, std::optional<double> old, std::optional<double> now,
               CaseComparison& result) {
  result.add(now ? Verdict::regressed : Verdict::inconclusive,
             now ? fmt::format("{} is worse: {:.4g} -> {:.4g}", column, old.value_or(0), *now)
                 : fmt::format("{} is no longer measured", column));
}

double growthAllowed(const Measured& before, const Measured& after) {
  return haveSameDriver(before, after) ? sameDriverGrowth : otherDriverGrowth;
}

// Nothing if the two are the same picture. A file that is no picture is an error.
std::optional<FrameDifference> frameDifference(const ChangedFrame& files, bool intact) {
  for (const Path& file : {files.before, files.after}) {
    if (!pathExists(file))
      throw InputError("{} is missing; --no-frames compares runs without their frames",
                       file.string());
  }
  const std::string oldBytes = readFile(files.before);
  const std::string newBytes = readFile(files.after);
  if (oldBytes == newBytes && intact) return std::nullopt;
  const Picture old = decodePng(oldBytes, files.before.string());
  const Picture now = decodePng(newBytes, files.after.string());
  if (old.width != now.width || old.height != now.height) {
    throw InputError("{} and {} differ in size, though their runs do not", files.before.string(),
                     files.after.string());
  }
  return old == now ? std::nullopt : std::optional(differenceOf(old, now));
}

const Totals* totalsAt(const Measured& measured, int step) {
  const std::optional<Capture>& capture = measured.record->capture;
  if (!capture) return nullptr;
  const auto found = std::ranges::find(capture->totals, step, &Totals::step);
  return found == capture->totals.end() ? nullptr : &*found;
}

// The names of the workload's steady metrics, if there are some and all of them hold at the step.
std::optional<std::string> steadyMetricsThatHold(const Measured& before, const Measured& after,
                                                 int step) {
  if (!before.record->capture || !after.record->capture) return std::nullopt;
  std::vector<std::string> names;
  for (const Metric& metric : after.run->workload().metrics) {
    if (!metric.steady) continue;
    if (isWorse(metric, *before.record->capture, *after.record->capture, otherDriverGrowth))
      return std::nullopt;
    names.push_back(metric.name);
  }
  for (const Metric& metric : after.run->workload().stepMetrics) {
    if (!metric.steady) continue;
    const double old = valueOf(totalsAt(before, step)->metrics, metric.name).value_or(0);
    const double now = valueOf(totalsAt(after, step)->metrics, metric.name).value_or(0);
    if (std::abs(now - old) > totalsTolerance * std::abs(old)) return std::nullopt;
    names.push_back(metric.name);
  }
  return names.empty() ? std::nullopt : std::optional(join(names));
}

// Both have captured the step.
void compareFrame(const Measured& before, const Measured& after, int step, double tolerance,
                  CaseComparison& result) {
  const Case& subject = after.record->subject;
  const ChangedFrame files{framePath(before.run->folder, before.record->subject, step),
                           framePath(after.run->folder, subject, step), step};
  bool intact = true;
  for (const Measured* side : {&before, &after}) {
    const auto fault = frameFault(side->run->folder, side->record->subject, *totalsAt(*side, step));
    if (fault) result.add(Verdict::inconclusive, *fault);
    intact = intact && !fault;
  }
  const std::optional<FrameDifference> difference = frameDifference(files, intact);
  if (!difference) return;
  result.changedFrames.push_back(files);
  const std::string change =
      fmt::format("the frame of step {} changed in {} pixels, by {:.3g} levels in its worst block",
                  step, difference->changedPixels, difference->worstBlock);
  const std::optional<std::string> holding = steadyMetricsThatHold(before, after, step);
  if (!difference->exceeds(tolerance)) {
    result.add(Verdict::unchanged, change + ", within the tolerance");
  } else if (!haveSameDriver(before, after) && holding && difference->showsTheSameKindOfPicture()) {
    result.add(Verdict::inconclusive, change + "; the driver changed, and these hold: " + *holding);
  } else {
    result.add(Verdict::regressed, change);
  }
}

}  // namespace

void compareAccuracy(const Measured& before, const Measured& after, CaseComparison& result) {
  const std::optional<Capture>& first = before.record->capture;
  const std::optional<Capture>& second = after.record->capture;
  if (!first || !second) return;
  for (const Metric& metric : after.run->workload().metrics) {
    if (isWorse(metric, *first, *second, growthAllowed(before, after)))
      noteWorse(metric.name, valueOf(first->metrics, metric.name),
                valueOf(second->metrics, metric.name), result);
  }
  const std::optional<double>& oldMib = first->memoryMib;
  const std::optional<double>& newMib = second->memoryMib;
  if (oldMib && newMib && *newMib > *oldMib * 1.001) {
    result.add(Verdict::regressed,
               fmt::format("more memory: {:.5g} -> {:.5g} MiB", *oldMib, *newMib), Aspect::memory);
  }
}

void compareOwnErrors(const Measured& before, const Measured& after, CaseComparison& result) {
  if (!before.record->capture || !after.record->capture) return;
  for (const auto& [name, old, now, noise] :
       ownResultsOf(after.run->workload())
           .gatedErrors(*before.run, *before.record->capture, *after.run, *after.record->capture)) {
    if (hasGrown(old, now, growthAllowed(before, after), noise + negligibleError))
      noteWorse(name, old, now, result);
  }
}

void compareChecks(const CaseRecord* before, const CaseRecord& after, CaseComparison& result) {
  if (!after.capture || !after.failedCheck()) return;
  if (before && before->failedCheck())
    return result.suspect("its check still fails: " + after.capture->checkFault);
  result.add(Verdict::regressed, "its check fails: " + after.capture->checkFault);
}

void compareFrames(const std::vector<Measured>& before, const Measured& after,
                   const CompareOptions& options, CaseComparison& result) {
  const std::optional<Capture>& first = before.front().record->capture;
  const std::optional<Capture>& now = after.record->capture;
  if (!options.frames || !first || !now) return;
  for (const Totals& totals : first->totals) {
    if (totalsAt(after, totals.step)) continue;
    result.add(Verdict::inconclusive,
               fmt::format("capture.steps changed: step {} is no longer captured", totals.step));
  }
  size_t unmatched = 0;
  for (const Totals& totals : now->totals) {
    const auto baseline = std::ranges::find_if(
        before, [&](const Measured& each) { return totalsAt(each, totals.step); });
    if (baseline == before.end()) {
      ++unmatched;
    } else {
      compareFrame(*baseline, after, totals.step, options.frameTolerance, result);
    }
  }
  if (unmatched > 0)
    result.add(Verdict::unchanged, counted(unmatched, "new frame") + " without a baseline");
}

}  // namespace pyro
