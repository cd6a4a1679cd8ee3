#include "report/suite.hpp"

#include <fmt/core.h>

#include "analysis/claims.hpp"
#include "analysis/table_cells.hpp"
#include "base/text.hpp"
#include "record/figures.hpp"
#include "report/html.hpp"
#include "report/tables.hpp"

namespace pyro {
namespace {

std::string standingOf(const CaseRecord& record) {
  if (record.failedCheck()) return "wrong";
  if (record.status() != Status::ok) return nameOf(record.status());
  return record.check() == CheckVerdict::pass ? "pass" : "unchecked";
}

std::string noteOn(const CaseRecord& record) {
  return record.capture && record.failedCheck() ? "WRONG: " + record.capture->checkFault
                                                : record.reason();
}

}  // namespace

std::string nameScenarios(const std::vector<const Run*>& runs) {
  std::vector<std::string> names;
  for (const Run* run : runs) {
    if (std::ranges::count(names, run->header.scenario.name) == 0)
      names.push_back(run->header.scenario.name);
  }
  return someOf(names);
}

Section suiteSection(const std::vector<const Run*>& runs) {
  Table table{{"case", "verdict", "frame ms", "note"}};
  std::map<std::string, size_t> counts;
  size_t brokenBudgets = 0;
  for (const Run* run : runs) {
    for (const CaseRecord& record : run->cases) {
      ++counts[standingOf(record)];
      table.rows.push_back({record.subject.name, standingOf(record),
                            withError(timeOf(record, frameTimer)), noteOn(record)});
    }
    for (const ClaimResult& result : testClaims(*run)) brokenBudgets += result.breaksBudget();
  }
  std::ranges::stable_partition(
      table.rows, [](const JsonArray& row) { return row[1] == "wrong" || row[1] == "failed"; });
  std::vector<std::string> parts;
  for (const char* standing : {"wrong", "failed", "diverged", "skipped", "unchecked", "pass"}) {
    if (counts.contains(standing))
      parts.push_back(fmt::format("{} {}", counts[standing], standing));
  }
  if (brokenBudgets > 0) parts.push_back(counted(brokenBudgets, "broken budget"));
  table.dropEmptyColumns();
  return {"The suite",
          fmt::format("{} with {}{}{}.", counted(runs.size(), "scenario"),
                      counted(table.rows.size(), "case"), parts.empty() ? "" : ": ", join(parts)),
          table};
}

void writeSuiteReports(std::span<const Run> runs, const Path& folder) {
  Table summary;
  JsonArray records;
  for (const Run& run : runs) {
    const Table own = summaryTable(run);
    for (const std::string& column : own.columns) summary.addColumnIfNew(column);
    std::ranges::move(own.records(), std::back_inserter(records));
  }
  for (const Json& record : records) summary.addRecord(record);
  writeFile(folder / "summary.csv", summary.csv());
  writeFile(folder / "report.html", htmlReport(runs));
}

}  // namespace pyro
