#include "analysis/claims.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/table.hpp"

#include "base/text.hpp"

namespace pyro {
namespace {

bool isTime(Metric metric) {
  return metric <= Metric::pressureShare;
}

std::optional<double> peakOf(const Capture& capture, double Totals::*figure) {
  if (capture.totals.empty()) return std::nullopt;
  return std::ranges::max(capture.totals, {}, figure).*figure;
}

std::optional<double> exactValue(const Capture& capture, Metric metric) {
  switch (metric) {
    case Metric::memoryMib:
      return capture.memoryMib;
    case Metric::solverMemoryMib:
      return capture.solverMemoryMib;
    case Metric::lookError:
      return capture.look.error;
    case Metric::lookErrorFinest:
      return capture.look.errorFinest;
    case Metric::peakSpeed:
      return peakOf(capture, &Totals::peakSpeed);
    case Metric::kineticEnergy:
      return peakOf(capture, &Totals::kineticEnergy);
    default:
      break;
  }
  for (const auto& [name, member] : accuracyColumns) {
    if (name == nameOf(metric)) return capture.accuracy.*member;
  }
  return std::nullopt;
}

// A value a round for a time, and one value for anything else. None if it was not measured.
std::vector<double> samplesOf(const CaseRecord& record, Metric metric) {
  if (!record.isTimed() || !record.capture) return {};
  if (metric == Metric::pressureShare) {
    std::vector<double> shares = roundTimes(record, Timer::pressure);
    const std::vector<double> wholes = roundTimes(record, Timer::simulate);
    for (size_t i = 0; i < shares.size(); ++i) shares[i] /= wholes[i];
    return shares;
  }
  if (metric == Metric::wallMs) return roundWallTimes(record);
  static_assert(static_cast<int>(Metric::renderMs) == static_cast<int>(Timer::render));
  if (isTime(metric)) return roundTimes(record, static_cast<Timer>(metric));
  const std::optional<double> value = exactValue(*record.capture, metric);
  return value ? std::vector{*value} : std::vector<double>{};
}

std::optional<Figure> lookBetween(const CaseRecord& of, const CaseRecord& over) {
  if (!of.isTimed() || !of.capture) return std::nullopt;
  for (const auto& [variant, error] : of.capture->look.fromVariants) {
    if (variant == over.subject.variant) return Figure{error};
  }
  return std::nullopt;
}

// The test of a claim on look that states none: the rule of the `look` column, at the higher floor.
std::optional<double> sameLookLimit(const CaseRecord& of, const CaseRecord& over) {
  const auto floorOf = [](const CaseRecord& each) {
    return each.capture ? each.capture->look.floor : std::nullopt;
  };
  const std::optional<double> floor = std::max(floorOf(of), floorOf(over));
  return floor ? std::optional(std::floor(1000 * lookLimit(*floor)) / 1000) : std::nullopt;
}

std::optional<Figure> measure(Metric metric, const CaseRecord& of, const CaseRecord* over) {
  if (metric == Metric::lookError && over) return lookBetween(of, *over);
  const std::vector<double> above = samplesOf(of, metric);
  const std::vector<double> below = over ? samplesOf(*over, metric) : std::vector{1.0};
  if (above.empty() || below.empty()) return std::nullopt;
  if (!isTime(metric)) return Figure{above[0] == 0 ? 0 : above[0] / below[0]};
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
  const auto found = std::ranges::find(
      cases, grid, [](const CaseRecord* each) { return each->subject.setup.grid; });
  return found == cases.end() ? nullptr : *found;
}

bool ran(const CaseRecord* record) {
  return record && (record->isTimed() || record->status() == Status::diverged);
}

// A time counts only if it bought the accuracy that was asked for, and nothing counts of a case
// that computes the wrong thing.
void noteDoubts(const CaseRecord* record, ClaimResult& result) {
  if (!record || !record->isTimed()) return;
  if (record->failedCheck()) {
    result.note = record->subject.variant + " failed its check";
    result.verdict = ClaimVerdict::unclear;
  } else if (missedTolerance(*record) && result.verdict != ClaimVerdict::unclear) {
    result.note = record->subject.variant + " missed its tolerance";
    if (isTime(result.claim.metric)) result.verdict = ClaimVerdict::unclear;
  }
}

void testAtGrid(const Run& run, const std::string& variant, ClaimResult& result) {
  const Claim& claim = result.claim;
  const auto own = casesOfVariant(run, variant);
  const auto others = casesOfVariant(run, claim.over.value_or(variant));
  std::optional<Grid> grid = claim.grid;
  for (const CaseRecord* each : own) {
    if (!claim.grid && ran(each) && ran(atGrid(others, each->subject.setup.grid)))
      grid = each->subject.setup.grid;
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
  if (!claim.atLeast && !claim.atMost) result.claim.atMost = sameLookLimit(*of, *over);
  if (!claim.over) over = nullptr;

  if (claim.atLeast || claim.atMost) result.measured = measure(claim.metric, *of, over);
  if (claim.error) {
    if (const auto error = measure(*claim.error, *of, nullptr)) result.errorOf = error->value;
    if (const auto error = over ? measure(*claim.error, *over, nullptr) : std::nullopt)
      result.errorOver = error->value;
  }
  if (result.measured) {
    for (const CaseRecord* each : {over, of}) noteDoubts(each, result);
    return;
  }
  const CaseRecord* culprit = over && of->isTimed() ? over : of;
  result.note = culprit->isTimed() ? nameOf(claim.metric) + " was not measured"
                                   : culprit->subject.variant + " diverged";
  // Diverging is the highest speed there is.
  const bool ofSpeed = claim.metric == Metric::peakSpeed || claim.metric == Metric::kineticEnergy;
  if (ofSpeed && !of->isTimed() && (!over || over->isTimed())) {
    result.verdict = claim.atMost ? ClaimVerdict::fails : ClaimVerdict::holds;
  }
}

ClaimResult test(const Run& run, const Claim& claim) {
  ClaimResult result{claim};
  const RunHeader& header = run.header;
  if (claim.metric == Metric::fp16RateRatio || !claim.of) {
    if (header.fp16Gflops && header.fp32Gflops)
      result.measured = Figure{*header.fp16Gflops / *header.fp32Gflops};
    if (!result.measured) result.note = "the device has no FP16 arithmetic";
  } else if (claim.growth) {
    auto cases = casesOfVariant(run, *claim.of);
    std::erase_if(cases, [&](const CaseRecord* each) {
      return cellCount(each->subject.setup.grid) < cellCount(claim.fromGrid.value_or(Grid(0)));
    });
    result.measured = growthOf(cases, claim.metric);
    result.grids = claim.fromGrid ? "from " + gridName(*claim.fromGrid) : "all";
    for (const CaseRecord* each : cases) noteDoubts(each, result);
    if (!result.measured) result.note = *claim.of + " did not run at two sizes";
  } else {
    testAtGrid(run, *claim.of, result);
  }
  if (!result.measured || result.verdict == ClaimVerdict::unclear) return result;
  const bool lacksInterval = isTime(claim.metric) && !result.measured->low;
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
           claim.grid.value_or(subject.setup.grid) == subject.setup.grid;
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
  std::ranges::stable_sort(
      cases, {}, [](const CaseRecord* each) { return cellCount(each->subject.setup.grid); });
  return cases;
}

std::optional<Figure> growthOf(const std::vector<const CaseRecord*>& cases, Metric metric) {
  std::vector<double> cells;
  std::vector<Moments> values;
  for (const CaseRecord* record : cases) {
    const std::vector<double> samples = samplesOf(*record, metric);
    if (samples.empty()) continue;
    cells.push_back(std::log(static_cast<double>(cellCount(record->subject.setup.grid))));
    values.push_back(momentsOf(logarithms(samples)));
  }
  if (momentsOf(cells).variance == 0) return std::nullopt;
  return figureOf(slopeOf(cells, values));
}

std::vector<ClaimResult> testClaims(const Run& run) {
  std::vector<ClaimResult> results;
  for (const Claim& claim : run.header.scenario.claims) {
    ClaimResult& result = results.emplace_back(test(run, claim));
    result.isBudget = claim.gate.value_or(false) && !isLeftOut(run, result);
  }
  return results;
}

std::string describeOutcome(const ClaimResult& result) {
  return nameOf(result.verdict) +
         (result.measured ? ", at " + rounded(result.measured->value, 4) : "") +
         (result.note.empty() ? "" : ": " + result.note);
}

}  // namespace pyro
