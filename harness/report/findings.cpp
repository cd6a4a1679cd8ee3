#include <fmt/core.h>

#include <iterator>

#include "analysis/claims.hpp"
#include "base/text.hpp"
#include "report/sections.hpp"

namespace pyro {
namespace {

std::string boundsOf(const Claim& claim) {
  if (claim.atLeast && claim.atMost) return fmt::format("{} to {}", *claim.atLeast, *claim.atMost);
  if (claim.atLeast) return fmt::format("{} or more", *claim.atLeast);
  return claim.atMost ? fmt::format("{:.6g} or less", *claim.atMost) : "";
}

Section claimsSection(const Run& run) {
  Section section{"Claims",
                  "A claim holds if its whole 95% interval passes the test.",
                  {{"claim", "published", "measured", "test", "grid", "error", "verdict"}}};
  for (const ClaimResult& result : testClaims(run)) {
    const Claim& claim = result.claim;
    std::string error;
    if (claim.error && result.errorOf) error = *claim.error + " " + rounded(result.errorOf, 2);
    if (result.errorOver) error += " vs " + rounded(result.errorOver, 2);
    section.table.rows.push_back(
        {claim.text, claim.published, withError(result.measured), boundsOf(claim), result.grids,
         error, nameOf(result.verdict) + (result.note.empty() ? "" : ": " + result.note)});
  }
  explainColumns(
      section,
      {{"published", "The figure that the claim's source gives."},
       {"error", "What the variant loses. For a ratio, that of its numerator comes first."}});
  return section;
}

bool isFastestAtItsGrid(const Run& run, const CaseRecord& record) {
  const auto frameMs = [](const CaseRecord& each) {
    return timeOf(each, frameTimer).value_or(Figure()).value;
  };
  return record.canBeRanked() && std::ranges::none_of(run.cases, [&](const CaseRecord& other) {
           return other.subject.grid == record.subject.grid &&
                  other.subject.baseline == record.subject.baseline && other.canBeRanked() &&
                  frameMs(other) < frameMs(record);
         });
}

std::optional<Section> ladderSection(const Run& run) {
  const auto rungs = atLargestCommonGrid(run, run.header.scenario.ladder);
  if (rungs.size() < 2) return std::nullopt;
  const std::string& error = run.workload().mainError;
  const Metric& errorMetric = *findNamed(run.workload().metrics, error);
  std::vector<OwnResults::Column> columns = ownResultsOf(run.workload()).columnsOf(run);
  columns.push_back({"note", "", [](const CaseRecord&) { return ""; }});
  const OwnResults::Column& remark = columns.front();
  const Grid grid = rungs.front()->subject.grid;
  Section section{(isFastestAtItsGrid(run, *rungs.back())
                       ? "From the naive variant to the fastest"
                       : fmt::format("From {} to {}", rungs.front()->subject.variant,
                                     rungs.back()->subject.variant)) +
                      (grid == noGrid ? "" : ", at " + gridName(grid)),
                  "",
                  {{"variant", "frame ms", "over the last", "over the first", errorMetric.heading,
                    remark.heading}}};
  const auto gain = [&](const CaseRecord* before, const CaseRecord* after) {
    if (before == after || !before->canBeRanked() || !after->canBeRanked()) return std::string();
    return describeTime(run, figureOfLogarithm(differenceOfMeans(logMoments(*before, frameTimer),
                                                                 logMoments(*after, frameTimer))));
  };
  const CaseRecord* last = rungs.front();
  for (const CaseRecord* rung : rungs) {
    section.table.rows.push_back({rung->subject.variant,
                                  describeTime(run, timeOf(*rung, frameTimer)), gain(last, rung),
                                  gain(rungs.front(), rung), describeMetric(*rung, error),
                                  rung->failedCheck()   ? "WRONG: it fails its check"
                                  : rung->isUnchecked() ? "unchecked"
                                                        : remark.cell(*rung)});
    last = rung;
  }
  explainColumns(section, {{"over the last", "The speed-up over the row above."},
                           {"over the first", "The speed-up over the first row."},
                           {errorMetric.heading, errorMetric.meaning},
                           {remark.heading, remark.meaning}});
  return section;
}

}  // namespace

std::vector<Section> findingSections(const Run& run) {
  std::vector<Section> sections;
  if (auto ladder = ladderSection(run)) sections.push_back(std::move(*ladder));
  for (Section& own : run.workload().findingsOf(run)) sections.push_back(std::move(own));
  if (!run.header.scenario.claims.empty()) sections.push_back(claimsSection(run));
  return sections;
}

}  // namespace pyro
