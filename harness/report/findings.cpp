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
                  "A claim holds if its whole 95% interval passes the test. Errors are in the "
                  "order of the ratio.",
                  {{"claim", "published", "measured", "test", "grid", "error", "verdict"}}};
  for (const ClaimResult& result : testClaims(run)) {
    const Claim& claim = result.claim;
    std::string error;
    if (claim.error && result.errorOf)
      error = nameOf(*claim.error) + " " + rounded(result.errorOf, 2);
    if (result.errorOver) error += " vs " + rounded(result.errorOver, 2);
    section.table.rows.push_back(
        {claim.text, claim.published, withError(result.measured), boundsOf(claim), result.grids,
         error, nameOf(result.verdict) + (result.note.empty() ? "" : ": " + result.note)});
  }
  return section;
}

// The case of each variant at the largest grid that timed them all.
std::vector<const CaseRecord*> atLargestCommonGrid(const Run& run,
                                                   const std::vector<std::string>& variants) {
  std::vector<std::vector<const CaseRecord*>> timed;
  for (const std::string& variant : variants) {
    auto cases = casesOfVariant(run, variant);
    std::erase_if(cases, std::not_fn(&CaseRecord::isTimed));
    if (!cases.empty()) timed.push_back(cases);
  }
  std::vector<const CaseRecord*> best;
  for (size_t i = 0; !timed.empty() && i < timed.front().size(); ++i) {
    std::vector<const CaseRecord*> found;
    for (const auto& cases : timed) {
      std::ranges::copy_if(cases, std::back_inserter(found), [&](const CaseRecord* each) {
        return each->subject.setup.grid == timed.front()[i]->subject.setup.grid;
      });
    }
    if (found.size() == timed.size()) best = found;
  }
  return best;
}

Accuracy accuracyOf(const CaseRecord& record) {
  return record.capture ? record.capture->accuracy : Accuracy{};
}

std::optional<Section> ladderSection(const Run& run) {
  const auto rungs = atLargestCommonGrid(run, run.header.scenario.ladder);
  if (rungs.size() < 2) return std::nullopt;
  Section section{
      "From the naive variant to the fastest, at " + gridName(rungs.front()->subject.setup.grid),
      "",
      {{"variant", "frame ms", "over the last", "over the first", "field error", "look"}}};
  const auto gain = [](const CaseRecord* before, const CaseRecord* after) {
    if (before == after || before->failedCheck() || after->failedCheck()) return std::string();
    return withError(figureOfLogarithm(
        differenceOfMeans(logMoments(*before, Timer::frame), logMoments(*after, Timer::frame))));
  };
  const CaseRecord* last = rungs.front();
  for (const CaseRecord* rung : rungs) {
    section.table.rows.push_back(
        {rung->subject.variant, withError(timeOf(*rung, Timer::frame)), gain(last, rung),
         gain(rungs.front(), rung), rounded(accuracyOf(*rung).fieldError, 2),
         rung->failedCheck() ? "WRONG: it fails its check" : describeLook(*rung)});
    last = rung;
  }
  return section;
}

std::string describeSolver(const Settings& settings) {
  std::string text = nameOf(settings.solver);
  if (settings.multigrid()) text += fmt::format("({},{})", settings.preSmooth, settings.postSmooth);
  if (settings.solver == Solver::sor) text += fmt::format(" {}", settings.omega);
  text += settings.tolerance ? fmt::format(" to {}", *settings.tolerance)
                             : fmt::format(" x{}", settings.fixedIterations());
  return text + (settings.halfPressure() ? ", fp16" : ", fp32") +
         (settings.warmStart ? "" : ", zero guess");
}

// With a tolerance, the first frame may need far fewer than those whose time is shown.
Json iterationsOfMedianFrame(const CaseRecord& record) {
  const std::vector<int>& counts = record.rounds.front().iterations;
  if (!counts.empty()) return median({counts.begin(), counts.end()});
  return record.capture ? Json(record.capture->iterationsUsed) : Json();
}

std::optional<Section> solversSection(const Run& run) {
  // The first variant of each solver, by SolverImpl.
  std::vector<std::pair<std::string, std::array<std::string, 2>>> solvers;
  for (const Variant& variant : run.header.scenario.variants) {
    if (variant.scene) continue;
    const std::string name = describeSolver(variant.settings);
    auto solver = std::ranges::find(solvers, name, [](const auto& each) { return each.first; });
    if (solver == solvers.end()) solver = solvers.insert(solver, {name, {}});
    std::string& slot = solver->second[static_cast<size_t>(variant.settings.solverImpl)];
    if (slot.empty()) slot = variant.name;
  }
  Section section{"Solvers, textbook beside tuned",
                  "Rows with one tolerance are at equal accuracy, and timed without their checks. "
                  "Growth is k in a fit of the time to cells^k over all grids.",
                  {{"solver", "grid", "iterations", "residual", "proj. error", "textbook ms",
                    "tuned ms", "textbook growth", "tuned growth"}}};
  for (const auto& [name, variants] : solvers) {
    const auto cases = atLargestCommonGrid(run, {variants[0], variants[1]});
    if (cases.empty()) continue;
    const CaseRecord& first = *cases.front();
    const bool missed =
        std::ranges::any_of(cases, [](const CaseRecord* each) { return missedTolerance(*each); });
    const bool wrong = std::ranges::any_of(cases, &CaseRecord::failedCheck);
    Json::Array row{name + (missed ? " (not reached)" : "") + (wrong ? " (WRONG)" : ""),
                    gridName(first.subject.setup.grid), iterationsOfMedianFrame(first),
                    rounded(accuracyOf(first).residual, 2),
                    rounded(accuracyOf(first).projectionError, 2)};
    const size_t firstTime = row.size();
    row.resize(section.table.columns.size());
    for (const CaseRecord* record : cases) {
      const size_t column =
          firstTime + (record->subject.setup.settings.solverImpl == SolverImpl::tuned ? 1 : 0);
      row[column] = withError(timeOf(*record, Timer::pressure));
      row[column + 2] =
          withError(growthOf(casesOfVariant(run, record->subject.variant), Metric::pressureMs));
    }
    section.table.rows.push_back(std::move(row));
  }
  section.table.dropEmptyColumns();
  return section.table.rows.size() < 2 ? std::nullopt : std::optional(section);
}

}  // namespace

std::vector<Section> findingSections(const Run& run) {
  std::vector<Section> sections;
  if (auto ladder = ladderSection(run)) sections.push_back(std::move(*ladder));
  if (auto solvers = solversSection(run)) sections.push_back(std::move(*solvers));
  if (!run.header.scenario.claims.empty()) sections.push_back(claimsSection(run));
  return sections;
}

}  // namespace pyro
