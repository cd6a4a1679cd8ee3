#include "explosion/findings/article_table.hpp"

#include "analysis/table_cells.hpp"
#include "explosion/launch/launcher.hpp"
#include "explosion/reading/case_setup.hpp"

namespace pyro::explosion {
namespace {

// From part 4 of the SPARK CREATIVE Tech Blog's series on fluid simulation; see docs/model.md.
constexpr Grid publishedGrid(192);
struct PublishedSolve {
  const char* name;
  Solver solver;
  int iterations;
  double ms;
};
constexpr std::array publishedSolves{PublishedSolve{"24 SOR iterations", Solver::sor, 24, 9.95},
                                     PublishedSolve{"one V-cycle", Solver::vcycle, 1, 1.81}};

// The article has gone over to FP16 by the time that it compares the solvers. Of several cases, the
// last has the most of its other optimizations.
const CaseRecord* caseOf(const Run& run, const PublishedSolve& solve, SolverImpl impl, Grid grid) {
  const CaseRecord* found = nullptr;
  for (const CaseRecord& record : run.cases) {
    if (record.subject.grid != grid || !record.canBeRanked()) continue;
    const Settings settings = setupOf(record.subject, run.header.scenario).setup.settings;
    if (settings.solver == solve.solver && settings.solverImpl == impl && !settings.tolerance &&
        settings.fixedIterations() == solve.iterations && settings.halfPressure() &&
        settings.gridRatio() == 1)
      found = &record;
  }
  return found;
}

// The published grid if the run has it, and otherwise the largest that the first variant ran at.
Grid gridToShow(const Run& run) {
  const auto rank = [&](const CaseRecord& record) {
    return std::tuple(record.isTimed(), record.subject.grid == publishedGrid,
                      record.subject.variant == run.cases.front().subject.variant,
                      cellCount(record.subject.grid));
  };
  return std::ranges::max_element(run.cases, {}, rank)->subject.grid;
}

}  // namespace

std::optional<Section> articleSection(const Run& run) {
  if (run.header.scenario.name != "article" || run.cases.empty()) return std::nullopt;
  const Grid grid = gridToShow(run);
  Table table{{"pressure solve", "published ms", "textbook ms", "tuned ms"}};
  JsonArray ratios{"SOR over V-cycle", rounded(publishedSolves[0].ms / publishedSolves[1].ms, 2)};
  for (const PublishedSolve& solve : publishedSolves)
    table.rows.push_back({solve.name, rounded(solve.ms)});
  bool anyRan = false;
  for (const SolverImpl impl : {SolverImpl::textbook, SolverImpl::tuned}) {
    std::vector<Moments> times;
    for (size_t i = 0; i < publishedSolves.size(); ++i) {
      const CaseRecord* record = caseOf(run, publishedSolves[i], impl, grid);
      table.rows[i].emplace_back(record ? describeTime(run, timeOf(*record, stage::pressure)) : "");
      if (record) times.push_back(logMoments(*record, stage::pressure));
    }
    anyRan = anyRan || !times.empty();
    ratios.emplace_back(times.size() < 2 ? ""
                                         : describeTime(run, figureOfLogarithm(differenceOfMeans(
                                                                 times[0], times[1]))));
  }
  if (!anyRan) return std::nullopt;
  table.rows.push_back(std::move(ratios));

  Section section{"The article's table", "", std::move(table)};
  const std::string measured =
      fmt::format("in FP16 at {} on {}", gridName(grid), run.header.device.name);
  explainColumns(
      section,
      {{"published ms",
        "The article's time at 192x192x192. It names no GPU, so only the ratio can be compared."},
       {"textbook ms", fmt::format("Kernels written as the article's are, {}.", measured)},
       {"tuned ms", fmt::format("The same solve by pyrobench's own kernels, {}.", measured)}});
  if (grid != publishedGrid) section.explanation += "\nThis run has no case at the article's grid.";
  return section;
}

}  // namespace pyro::explosion
