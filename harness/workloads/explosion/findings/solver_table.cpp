#include "explosion/findings/solver_table.hpp"

#include <fmt/format.h>

#include "analysis/claims.hpp"
#include "analysis/table_cells.hpp"
#include "explosion/findings/results.hpp"
#include "explosion/launch/launcher.hpp"
#include "explosion/scene/codecs.hpp"

namespace pyro::explosion {
namespace {

std::string describeSolver(const Settings& settings) {
  std::string text = nameOf(settings.solver);
  if (settings.multigrid()) text += fmt::format("({},{})", settings.preSmooth, settings.postSmooth);
  if (settings.solver == Solver::sor) text += fmt::format(" {}", settings.omega);
  text += settings.tolerance ? fmt::format(" to {}", *settings.tolerance)
          : settings.cycles  ? fmt::format(" x{}", settings.fixedIterations())
                             : " until exact";
  return text + (settings.halfPressure() ? ", fp16" : ", fp32") +
         (settings.halfCycles() ? " with fp16 cycles" : "") +
         (settings.warmStart ? "" : ", zero guess");
}

// With a tolerance, the first frame may need far fewer than those whose time is shown.
Json iterationsOfMedianFrame(const CaseRecord& record) {
  const std::vector<int>& counts = record.rounds.front().counts;
  if (!counts.empty()) return median({counts.begin(), counts.end()});
  return record.capture ? Json(record.capture->iterationsUsed) : Json();
}

}  // namespace

std::optional<Section> solversSection(const Run& run) {
  // The first variant of each solver, by SolverImpl.
  std::vector<std::pair<std::string, std::array<std::string, 2>>> solvers;
  for (const Variant& variant : run.header.scenario.variants) {
    if (variant.sections.contains("scene")) continue;
    const Settings settings = settingsCodec().decode(Node(variant.settings, variant.name));
    const std::string name = describeSolver(settings);
    auto solver = std::ranges::find(solvers, name, [](const auto& each) { return each.first; });
    if (solver == solvers.end()) solver = solvers.insert(solver, {name, {}});
    std::string& slot = solver->second[static_cast<size_t>(settings.solverImpl)];
    if (slot.empty()) slot = variant.name;
  }
  Section section{"Solvers",
                  "",
                  {{"solver", "grid", "iterations", "residual", "proj. error", "textbook ms",
                    "tuned ms", "textbook growth", "tuned growth"}}};
  for (const auto& [name, variants] : solvers) {
    const auto cases = atLargestCommonGrid(run, {variants[0], variants[1]});
    if (cases.empty()) continue;
    const CaseRecord& first = *cases.front();
    const bool missed = std::ranges::any_of(cases, [](const CaseRecord* each) {
      return each->capture && missedTolerance(*each->capture);
    });
    const bool wrong = std::ranges::any_of(cases, &CaseRecord::failedCheck);
    JsonArray row{name + (missed ? " (not reached)" : "") + (wrong ? " (WRONG)" : ""),
                  gridName(first.subject.grid), iterationsOfMedianFrame(first),
                  describeMetric(first, "residual"), describeMetric(first, "projection_error")};
    const size_t firstTime = row.size();
    row.resize(section.table.columns.size());
    for (const CaseRecord* record : cases) {
      const size_t column =
          firstTime +
          (record->subject.variant == variants[static_cast<size_t>(SolverImpl::tuned)] ? 1 : 0);
      row[column] = describeTime(run, timeOf(*record, stage::pressure));
      // On a software device this is noise.
      if (run.header.device.isSoftware()) continue;
      row[column + 2] = withError(
          growthOf(casesOfVariant(run, record->subject.variant), run.workload(), "pressure_ms"));
    }
    section.table.rows.push_back(std::move(row));
  }
  const auto meaningOf = [&](std::string_view metric) {
    return findNamed(run.workload().metrics, metric)->meaning;
  };
  const char* growth = "The exponent k in a fit of that time to cells^k, over all grids.";
  explainColumns(
      section,
      {{"residual", meaningOf("residual")},
       {"proj. error", meaningOf("projection_error")},
       {"textbook ms",
        "The solve by kernels written as the article's are, without any checks of its residual."},
       {"tuned ms", "The solve by pyrobench's own kernels, without any checks of its residual."},
       {"textbook growth", growth},
       {"tuned growth", growth}});
  if (section.table.has("textbook ms") && section.table.has("tuned ms"))
    section.title += ", textbook beside tuned";
  return section.table.rows.size() < 2 ? std::nullopt : std::optional(section);
}

}  // namespace pyro::explosion
