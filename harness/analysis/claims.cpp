#include "analysis/claims.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/table.hpp"

#include "base/text.hpp"

namespace pyro {
namespace {

// The timer whose time, or whose share of the timer around it, the metric is.
const Timer* timerOf(const WorkloadInfo& workload, const std::string& metric) {
  const auto timer = std::ranges::find_if(workload.timers, [&](const Timer& each) {
    return metric == each.column() || metric == each.name + "_share";
  });
  return timer == workload.timers.end() ? nullptr : &*timer;
}

bool isTime(const WorkloadInfo& workload, const std::string& metric) {
  return metric == common_metric::wallMs || timerOf(workload, metric);
}

// A value a round for a time, and one value for anything else. None if it was not measured.
std::vector<double> samplesOf(const CaseRecord& record, const WorkloadInfo& workload,
                              const std::string& metric) {
  if (!record.isTimed() || !record.capture) return {};
  if (metric == common_metric::wallMs) return roundWallTimes(record);
  if (const Timer* timer = timerOf(workload, metric)) {
    std::vector<double> times = roundTimes(record, timer->name);
    if (metric == timer->column()) return times;
    const std::vector<double> wholes = roundTimes(record, timer->within);
    for (size_t i = 0; i < times.size(); ++i) times[i] /= wholes[i];
    return times;
  }
  const std::optional<double> value = figureOf(*record.capture, workload, metric);
  return value ? std::vector{*value} : std::vector<double>{};
}

// The test of a claim on the distance of frames that states none: the higher limit of the two
// cases.
std::optional<double> samePictureLimit(const WorkloadInfo& workload, const CaseRecord& of,
                                       const CaseRecord& over) {
  const auto limitOf = [&](const CaseRecord& each) {
    return each.capture ? ownResultsOf(workload).distanceLimit(*each.capture) : std::nullopt;
  };
  const std::optional<double> limit = std::max(limitOf(of), limitOf(over));
  return limit ? std::optional(std::floor(1000 * *limit) / 1000) : std::nullopt;
}

std::optional<Figure> measure(const WorkloadInfo& workload, const std::string& metric,
                              const CaseRecord& of, const CaseRecord* over) {
  if (metric == common_metric::frameDistance && over) {
    if (!of.isTimed() || !of.capture) return std::nullopt;
    const auto distance = ownResultsOf(workload).distanceFrom(*of.capture, over->subject.variant);
    return distance ? std::optional(Figure{*distance}) : std::nullopt;
  }
  const std::vector<double> above = samplesOf(of, workload, metric);
  const std::vector<double> below = over ? samplesOf(*over, workload, metric) : std::vector{1.0};
  if (above.empty() || below.empty()) return std::nullopt;
  if (!isTime(workload, metric)) return Figure{above[0] == 0 ? 0 : above[0] / below[0]};
  const Moments logs = momentsOf(logarithms(above));
  return figureOfLogarithm(over ? differenceOfMeans(logs, momentsOf(logarithms(below)))
                                : meanOf(logs));
}

ClaimVerdict judge(const Claim& claim, const Figure& figure) {
  const double low = figure.low.value_or(figure.value);
  const double high = figure.high.value_or(figure.value);
  if ((claim.atLeast && high < *claim.atLeast) || (claim.atMost && low > *claim.atMost))
    return ClaimVerdict::fails;
  const bool within = low >= claim.atLeast.value_or(low) && high <= claim.atMost.value_or(high);
  return within ? ClaimVerdict::holds : ClaimVerdict::unclear;
}

const CaseRecord* atGrid(const std::vector<const CaseRecord*>& cases, Grid grid) {
  const auto found =
      std::ranges::find(cases, grid, [](const CaseRecord* each) { return each->subject.grid; });
  return found == cases.end() ? nullptr : *found;
}

bool ran(const CaseRecord* record) {
  return record && (record->isTimed() || record->status() == Status::diverged);
}

// A time counts only if it bought the accuracy that was asked for, and nothing counts of a case
// that computes the wrong thing. An unchecked case has its own figures, but no ratio to another.
void noteDoubts(const WorkloadInfo& workload, const CaseRecord* record, ClaimResult& result) {
  if (!record || !record->isTimed()) return;
  const auto doubt =
      record->capture ? ownResultsOf(workload).doubtOnTime(*record->capture) : std::nullopt;
  if (record->failedCheck()) {
    result.note = record->subject.variant + " failed its check";
    result.verdict = ClaimVerdict::unclear;
  } else if (record->isUnchecked() && result.claim.over) {
    result.note = record->subject.variant + " is unchecked";
    result.verdict = ClaimVerdict::unclear;
  } else if (doubt && result.verdict != ClaimVerdict::unclear) {
    result.note = record->subject.variant + " " + *doubt;
    if (isTime(workload, result.claim.metric)) result.verdict = ClaimVerdict::unclear;
  }
}

void testAtGrid(const Run& run, const std::string& variant, ClaimResult& result) {
  const Claim& claim = result.claim;
  const auto own = casesOfVariant(run, variant);
  const auto others = casesOfVariant(run, claim.over.value_or(variant));
  std::optional<Grid> grid = claim.grid;
  for (const CaseRecord* each : own) {
    if (!claim.grid && ran(each) && ran(atGrid(others, each->subject.grid)))
      grid = each->subject.grid;
  }
  const CaseRecord* of = grid ? atGrid(own, *grid) : nullptr;
  const CaseRecord* over = grid ? atGrid(others, *grid) : nullptr;
  if (grid) result.grids = gridName(*grid);
  if (!ran(of) || !ran(over)) {
    const bool ownIsMissing = grid ? !ran(of) : std::ranges::none_of(own, ran);
    result.note =
        fmt::format("{} did not run", ownIsMissing ? variant : claim.over.value_or(variant));
    return;
  }
  if (!claim.atLeast && !claim.atMost)
    result.claim.atMost = samePictureLimit(run.workload(), *of, *over);
  if (!claim.over) over = nullptr;

  if (claim.atLeast || claim.atMost)
    result.measured = measure(run.workload(), claim.metric, *of, over);
  if (claim.error) {
    if (const auto error = measure(run.workload(), *claim.error, *of, nullptr))
      result.errorOf = error->value;
    if (const auto error =
            over ? measure(run.workload(), *claim.error, *over, nullptr) : std::nullopt)
      result.errorOver = error->value;
  }
  if (result.measured) {
    for (const CaseRecord* each : {over, of}) noteDoubts(run.workload(), each, result);
    return;
  }
  const CaseRecord* culprit = over && of->isTimed() ? over : of;
  result.note = culprit->isTimed() ? claim.metric + " was not measured"
                                   : culprit->subject.variant + " diverged";
  const Metric* metric = findNamed(run.workload().stepMetrics, claim.metric);
  if (metric && metric->runsAway && !of->isTimed() && (!over || over->isTimed())) {
    result.verdict = claim.atMost ? ClaimVerdict::fails : ClaimVerdict::holds;
  }
}

ClaimResult test(const Run& run, const Claim& claim) {
  ClaimResult result{claim};
  const RunHeader& header = run.header;
  if (claim.metric == common_metric::fp16RateRatio || !claim.of) {
    if (header.fp16Gflops && header.fp32Gflops)
      result.measured = Figure{*header.fp16Gflops / *header.fp32Gflops};
    if (!result.measured) result.note = "the device has no FP16 arithmetic";
  } else if (claim.growth) {
    auto cases = casesOfVariant(run, *claim.of);
    std::erase_if(cases, [&](const CaseRecord* each) {
      return cellCount(each->subject.grid) < cellCount(claim.fromGrid.value_or(Grid(0)));
    });
    result.measured = growthOf(cases, run.workload(), claim.metric);
    result.grids = claim.fromGrid ? "from " + gridName(*claim.fromGrid) : "all";
    for (const CaseRecord* each : cases) noteDoubts(run.workload(), each, result);
    if (!result.measured) result.note = *claim.of + " did not run at two sizes";
  } else {
    testAtGrid(run, *claim.of, result);
  }
  if (!result.measured || result.verdict == ClaimVerdict::unclear) return result;
  const bool lacksInterval = isTime(run.workload(), claim.metric) && !result.measured->low;
  if (lacksInterval) result.note = "one round gives no interval";
  result.verdict = lacksInterval ? ClaimVerdict::unclear : judge(result.claim, *result.measured);
  return result;
}

// A shard leaves its budgets to the merge, and a filter may leave a budget's cases out. A variant
// that was skipped, or that the scenario lacks, is no such excuse.
bool isLeftOut(const Run& run, const ClaimResult& result) {
  const RunHeader& header = run.header;
  if (header.shard && header.shard->count > 1) return true;
  if (header.filter.empty() || result.verdict != ClaimVerdict::notRun) return false;
  const Claim& claim = result.claim;
  const auto isNamed = [&](const Case& subject) {
    return (subject.variant == claim.of || subject.variant == claim.over) &&
           claim.grid.value_or(subject.grid) == subject.grid;
  };
  return std::ranges::count_if(run.cases, isNamed, &CaseRecord::subject) <
         std::ranges::count_if(expandCases(header.scenario), isNamed);
}

}  // namespace

std::vector<const CaseRecord*> casesOfVariant(const Run& run, const std::string& variant) {
  std::vector<const CaseRecord*> cases;
  for (const CaseRecord& record : run.cases) {
    if (record.subject.variant == variant) cases.push_back(&record);
  }
  std::ranges::stable_sort(cases, {},
                           [](const CaseRecord* each) { return cellCount(each->subject.grid); });
  return cases;
}

std::optional<Figure> growthOf(const std::vector<const CaseRecord*>& cases,
                               const WorkloadInfo& workload, const std::string& metric) {
  std::vector<double> cells;
  std::vector<Moments> values;
  for (const CaseRecord* record : cases) {
    const std::vector<double> samples = samplesOf(*record, workload, metric);
    if (samples.empty()) continue;
    cells.push_back(std::log(static_cast<double>(cellCount(record->subject.grid))));
    values.push_back(momentsOf(logarithms(samples)));
  }
  if (momentsOf(cells).variance == 0) return std::nullopt;
  return figureOf(slopeOf(cells, values));
}

std::vector<ClaimResult> testClaims(const Run& run) {
  std::vector<ClaimResult> results;
  for (const Claim& claim : run.header.scenario.claims) {
    ClaimResult& result = results.emplace_back(test(run, claim));
    result.isBudget = claim.gate && !isLeftOut(run, result);
  }
  return results;
}

std::string describeOutcome(const ClaimResult& result) {
  return nameOf(result.verdict) +
         (result.measured ? ", at " + rounded(result.measured->value, 4) : "") +
         (result.note.empty() ? "" : ": " + result.note);
}

}  // namespace pyro
