#include "report/comparison.hpp"

#include <fmt/core.h>

#include "analysis/frame_difference.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace pyro {
namespace {

size_t countOf(const Comparison& comparison, Verdict verdict) {
  return static_cast<size_t>(
      std::ranges::count(comparison.cases, verdict, &CaseComparison::verdict));
}

std::string tally(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const Verdict verdict : {Verdict::regressed, Verdict::inconclusive, Verdict::improved,
                                Verdict::unchanged, Verdict::added}) {
    if (const size_t count = countOf(comparison, verdict); count > 0)
      counts.push_back(fmt::format("{} {}", count, nameOf(verdict)));
  }
  return fmt::format("{}, at a threshold of {}%", join(counts),
                     comparison.options.thresholdPercent);
}

// The worst first.
Table casesTable(const Comparison& comparison) {
  std::vector<const CaseComparison*> sorted;
  sorted.reserve(comparison.cases.size());
  for (const CaseComparison& each : comparison.cases) sorted.push_back(&each);
  std::ranges::stable_sort(sorted, {}, &CaseComparison::verdict);
  const auto percent = [](const std::optional<double>& value) {
    return value ? fmt::format("{:+.1f}%", std::min(*value, 9999.0)) : "";
  };
  Table table{{"case", "verdict", "before ms", "after ms", "change", "low", "high", "ratio",
               "blamed pass", "reasons"}};
  for (const CaseComparison* each : sorted) {
    const bool showRatio = comparison.options.crossDevice && each->changePercent;
    table.rows.push_back({each->name, nameOf(each->verdict), rounded(each->beforeMs, 4),
                          rounded(each->afterMs, 4), percent(each->changePercent),
                          percent(each->lowPercent), percent(each->highPercent),
                          showRatio ? rounded(1 + each->changePercent.value_or(0) / 100) + "x" : "",
                          each->blamedPass, join(each->reasons, "; ")});
  }
  table.dropEmptyColumns();
  return table;
}

}  // namespace

Json comparisonJson(const Comparison& comparison) {
  Json::Array cases;
  for (const CaseComparison& each : comparison.cases) {
    cases.emplace_back(Json::Object{{"case", each.name},
                                    {"verdict", nameOf(each.verdict)},
                                    {"change_percent", each.changePercent},
                                    {"blamed_pass", each.blamedPass},
                                    {"reasons", each.reasons},
                                    {"change_percent_low", each.lowPercent},
                                    {"change_percent_high", each.highPercent},
                                    {"before_ms", each.beforeMs},
                                    {"after_ms", each.afterMs},
                                    {"rounds_to_settle", each.roundsToSettle}});
  }
  return Json::Object{{"verdict", nameOf(comparison.verdict)},
                      {"cases", std::move(cases)},
                      {"threshold_percent", comparison.options.thresholdPercent},
                      {"notices", comparison.notices}};
}

std::string comparisonText(const Comparison& comparison) {
  std::string text = casesTable(comparison).text() + "\n";
  for (const std::string& notice : comparison.notices) text += "Note: " + notice + "\n";
  return text + fmt::format("Verdict: {} ({})\n", nameOf(comparison.verdict), tally(comparison));
}

std::string comparisonMarkdown(const Comparison& comparison) {
  constexpr size_t mostRows = 200;
  std::string text =
      fmt::format("## pyrobench: {}\n\n{}.\n\n", nameOf(comparison.verdict), tally(comparison));
  for (const std::string& notice : comparison.notices)
    text += "> Note: " + escapeMarkdown(notice) + "\n\n";
  Table table = casesTable(comparison);
  if (table.rows.size() <= mostRows) return text + table.markdown();
  const size_t omitted = table.rows.size() - mostRows;
  table.rows.resize(mostRows);
  return text + table.markdown() + fmt::format("\n{} more are in compare.json.\n", omitted);
}

std::string comparisonJunit(const Comparison& comparison) {
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"pyrobench\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      comparison.cases.size(), countOf(comparison, Verdict::regressed),
      countOf(comparison, Verdict::inconclusive));
  for (const CaseComparison& each : comparison.cases) {
    xml += fmt::format("    <testcase classname=\"pyrobench\" name=\"{}\" time=\"{:.6f}\">",
                       escapeXml(each.name), each.afterMs.value_or(0) / 1e3);
    const std::string message = escapeXml(join(each.reasons, "; ") +
                                          (each.blamedPass ? "; most in " + *each.blamedPass : ""));
    if (each.verdict == Verdict::regressed)
      xml += fmt::format("<failure message=\"{}\"/>", message);
    if (each.verdict == Verdict::inconclusive)
      xml += fmt::format("<skipped message=\"{}\"/>", message);
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

void writeComparison(const Comparison& comparison, const Path& folder) {
  // Pictures from an earlier comparison would pass for this one's.
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "diff", ignored)) {
    if (entry.path().string().ends_with(".diff.png"))
      std::filesystem::remove(entry.path(), ignored);
  }
  for (const CaseComparison& each : comparison.cases) {
    for (const auto& [before, after] : each.changedFrames) {
      const Picture sheet = sideBySide(decodePng(readFile(before), before.string()),
                                       decodePng(readFile(after), after.string()));
      writeFile(folder / "diff" / (after.stem().string() + ".diff.png"), encodePng(sheet));
    }
  }
  writeFile(folder / "compare.json", comparisonJson(comparison).pretty());
  writeFile(folder / "compare.md", comparisonMarkdown(comparison));
  writeFile(folder / "junit.xml", comparisonJunit(comparison));
}

}  // namespace pyro
