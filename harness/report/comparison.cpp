#include "report/comparison.hpp"

#include <fmt/core.h>

#include "analysis/frame_difference.hpp"
#include "base/ledger.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "report/gallery.hpp"
#include "report/page.hpp"
#include "report/suite.hpp"

namespace pyro {
namespace {

size_t countOf(const Comparison& comparison, Verdict verdict) {
  return static_cast<size_t>(
      std::ranges::count(comparison.cases, verdict, &CaseComparison::verdict));
}

size_t brokenBudgets(const Comparison& comparison) {
  return static_cast<size_t>(
      std::ranges::count_if(comparison.claims, &ClaimResult::breaksBudget, &ClaimComparison::now));
}

// It comes before all else, because a gate that judges nothing cannot fail.
std::optional<std::string> unjudgedWarning(const Comparison& comparison) {
  const auto changed =
      static_cast<size_t>(std::ranges::count(comparison.cases, true, &CaseComparison::redefined));
  const std::string why = changed > 0
                              ? "the scene or settings of " + counted(changed, "case") + " changed"
                              : "no case is timed on both sides";
  if (comparison.options.crossDevice || (changed == 0 && comparison.judged() > 0))
    return std::nullopt;
  if (comparison.judged() == 0) return "No time was judged: " + why + ".";
  return fmt::format("Only {} of {} times were judged: {}.", comparison.judged(),
                     comparison.cases.size(), why);
}

// The runs of a suite have one time and the same labels, so they are named together.
void addNamesOf(const std::vector<const Run*>& runs, const char* side,
                std::vector<std::string>& lines) {
  std::map<std::string, std::vector<const Run*>> suites;
  std::map<std::string, size_t> repeats;
  std::vector<std::string> order;
  for (const Run* run : runs) {
    const RunHeader& header = run->header;
    const std::string key = fmt::format("{} {} {}", header.time, describeLabels(header.labels),
                                        repeats[header.time + header.scenario.name]++);
    if (!suites.contains(key)) order.push_back(key);
    suites[key].push_back(run);
  }
  for (const std::string& key : order) {
    const size_t others = suites[key].size() - 1;
    lines.push_back(fmt::format("{}: {}{}", side, nameRun(*suites[key].front()),
                                others > 0 ? ", and " + counted(others, "other scenario") : ""));
  }
}

// The runs, the claims and the notices.
std::vector<std::string> closingLines(const Comparison& comparison) {
  std::vector<std::string> lines;
  addNamesOf(comparison.baselines, "Baseline", lines);
  addNamesOf(comparison.fresh, "New", lines);
  for (const auto& [now, before] : comparison.claims) {
    const bool flipped = before && before != now.verdict;
    lines.push_back(fmt::format("{}: {}: {}{}", now.isBudget ? "Budget" : "Claim", now.claim.text,
                                flipped ? nameOf(*before) + " -> " : "", describeOutcome(now)));
  }
  for (const std::string& notice : comparison.notices) lines.push_back("Note: " + notice);
  return lines;
}

Json runJson(const Run& run) {
  return JsonObject{{"run", run.folder.string()},
                    {"time", run.header.time},
                    {"labels", codec::dictionary().write(run.header.labels)}};
}

std::string junitCase(const std::string& name, double ms, Verdict verdict,
                      const std::string& message) {
  std::string xml = fmt::format(R"(    <testcase classname="pyrobench" name="{}" time="{:.6f}">)",
                                escapeXml(name), ms / 1e3);
  if (verdict == Verdict::regressed || verdict == Verdict::inconclusive)
    xml += fmt::format(R"(<{} message="{}"/>)",
                       verdict == Verdict::regressed ? "failure" : "skipped", escapeXml(message));
  return xml + "</testcase>\n";
}

std::vector<const CaseComparison*> worstFirst(const Comparison& comparison) {
  std::vector<const CaseComparison*> sorted;
  sorted.reserve(comparison.cases.size());
  for (const CaseComparison& each : comparison.cases) sorted.push_back(&each);
  std::ranges::stable_sort(sorted, {}, [](const CaseComparison* each) {
    return std::tuple(each->verdict, !each->isUnsettled(), -each->changePercent.value_or(0));
  });
  return sorted;
}

std::string reasonsOf(const CaseComparison& subject) {
  return (subject.isUnsettled() ? "probably regressed: " : "") + join(subject.reasons, "; ");
}

Table casesTable(const Comparison& comparison) {
  const auto percent = [](const std::optional<double>& value) {
    if (value > 9999) return std::string(">9999%");
    return value ? fmt::format("{:+.1f}%", *value) : "";
  };
  Table table{{"case", "verdict", "before ms", "after ms", "change", "low", "high", "ratio",
               "blamed pass", "reasons"}};
  for (const CaseComparison* each : worstFirst(comparison)) {
    const bool showRatio = comparison.options.crossDevice && each->changePercent;
    table.rows.push_back({each->name, nameOf(each->verdict), rounded(each->beforeMs, 4),
                          rounded(each->afterMs, 4), percent(each->changePercent),
                          percent(each->lowPercent), percent(each->highPercent),
                          showRatio ? rounded(1 + each->changePercent.value_or(0) / 100) + "x" : "",
                          each->blamedPass, reasonsOf(*each)});
  }
  table.dropEmptyColumns();
  return table;
}

Json passesJson(const CaseComparison& subject) {
  JsonArray passes;
  for (const PassChange& each : subject.passes)
    passes.emplace_back(
        JsonObject{{"pass", each.pass}, {"before", each.beforeMs}, {"after", each.afterMs}});
  return passes;
}

std::string comparisonPage(const Comparison& comparison) {
  std::vector<Path> wanted;
  for (const CaseComparison& each : comparison.cases) {
    for (const ChangedFrame& frame : each.changedFrames)
      wanted.insert(wanted.end(), {frame.before, frame.after});
  }
  Gallery gallery(wanted);
  JsonArray frames;
  Json passes = Json::object();
  for (const CaseComparison* each : worstFirst(comparison)) {
    passes[each->name] = passesJson(*each);
    for (const auto& [before, after, step] : each->changedFrames) {
      if (gallery.isFull()) break;
      frames.emplace_back(JsonObject{{"case", each->name},
                                     {"step", step},
                                     {"before", gallery.add(before)},
                                     {"after", gallery.add(after)}});
    }
  }
  Table cases = casesTable(comparison);
  if (comparison.options.crossDevice) {
    for (const char* column : {"verdict", "change", "low", "high"}) cases.dropColumn(column);
  }
  const Json data = JsonObject{{"crossDevice", comparison.options.crossDevice},
                               {"verdict", nameOf(comparison.verdict)},
                               {"tally", tally(comparison)},
                               {"warning", unjudgedWarning(comparison)},
                               {"lines", closingLines(comparison)},
                               {"cases", cases.json()},
                               {"passes", std::move(passes)},
                               {"halved", gallery.isHalved()},
                               {"omitted", wanted.size() / 2 - frames.size()},
                               {"frames", frames}};
  return htmlPage("Comparison of " + nameScenarios(comparison.fresh),
                  JsonObject{{"comparison", data}}, gallery.pictures());
}

constexpr std::array comparisonFiles{"junit.xml", "compare.md", "compare.json", "compare.html"};

// Version 1 kept no list of them, so its comparison is known by its compare.json.
Ledger filesOfComparison(const Path& folder) {
  Ledger files(folder, "comparison");
  const Path json = folder / "compare.json";
  if (files.isOnDisk() || !pathExists(json) ||
      readFile(json).find("\"threshold_percent\"") == std::string::npos)
    return files;
  for (const char* name : comparisonFiles) files.adopt(folder / name);
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "diff", absent)) {
    if (entry.path().string().ends_with(".diff.png")) files.adopt(entry.path());
  }
  return files;
}

}  // namespace

std::string tally(const Comparison& comparison) {
  std::vector<std::string> counts;
  if (const size_t broken = brokenBudgets(comparison); broken > 0)
    counts.push_back(counted(broken, "broken budget"));
  for (const Verdict verdict : {Verdict::regressed, Verdict::inconclusive, Verdict::improved,
                                Verdict::unchanged, Verdict::added}) {
    if (const size_t count = countOf(comparison, verdict); count > 0)
      counts.push_back(fmt::format("{} {}", count, nameOf(verdict)));
    if (const size_t count = comparison.unsettled(); count > 0 && verdict == Verdict::inconclusive)
      counts.back() += fmt::format(" of which {} probably regressed", count);
  }
  return fmt::format("{}, at a threshold of {}%", join(counts),
                     comparison.options.thresholdPercent);
}

Json comparisonJson(const Comparison& comparison) {
  JsonArray baselines;
  for (const Run* baseline : comparison.baselines) baselines.push_back(runJson(*baseline));
  Json fresh = runJson(*comparison.fresh.front());
  if (comparison.fresh.size() > 1)
    fresh["run"] = comparison.fresh.front()->folder.parent_path().string();
  JsonArray claims;
  for (const auto& [now, before] : comparison.claims) {
    claims.emplace_back(
        JsonObject{{"claim", now.claim.text},
                   {"gate", now.isBudget},
                   {"before", before ? Json(nameOf(*before)) : Json()},
                   {"after", nameOf(now.verdict)},
                   {"measured", now.measured ? Json(now.measured->value) : Json()}});
  }
  JsonArray cases;
  for (const CaseComparison& each : comparison.cases) {
    cases.emplace_back(JsonObject{{"case", each.name},
                                  {"verdict", nameOf(each.verdict)},
                                  {"change_percent", each.changePercent},
                                  {"blamed_pass", each.blamedPass},
                                  {"reasons", each.reasons},
                                  {"change_percent_low", each.lowPercent},
                                  {"change_percent_high", each.highPercent},
                                  {"before_ms", each.beforeMs},
                                  {"after_ms", each.afterMs},
                                  {"rounds_to_settle", each.roundsToSettle},
                                  {"probably_regressed", each.isUnsettled()}});
  }
  return JsonObject{{"verdict", nameOf(comparison.verdict)},
                    {"cases", std::move(cases)},
                    {"threshold_percent", comparison.options.thresholdPercent},
                    {"notices", comparison.notices},
                    {"judged", comparison.judged()},
                    {"claims", std::move(claims)},
                    {"baselines", std::move(baselines)},
                    {"new", std::move(fresh)}};
}

std::string comparisonText(const Comparison& comparison) {
  const std::optional<std::string> warning = unjudgedWarning(comparison);
  return fmt::format("{}{}\n{}\nVerdict: {} ({})\n", warning ? *warning + "\n\n" : "",
                     casesTable(comparison).text(), join(closingLines(comparison), "\n"),
                     nameOf(comparison.verdict), tally(comparison));
}

std::string comparisonMarkdown(const Comparison& comparison, const std::string& heading) {
  constexpr size_t mostRows = 200;
  const std::optional<std::string> warning = unjudgedWarning(comparison);
  std::string text = fmt::format("## pyrobench: {}{}\n\n{}.\n\n", heading,
                                 warning ? ". " + *warning : "", tally(comparison));
  for (const std::string& line : closingLines(comparison))
    text += "- " + escapeMarkdown(line) + "\n";
  text += "\n";
  Table table = casesTable(comparison);
  if (table.rows.size() <= mostRows) return text + table.markdown();
  const size_t omitted = table.rows.size() - mostRows;
  table.rows.resize(mostRows);
  return text + table.markdown() + fmt::format("\n{} more are in compare.json.\n", omitted);
}

std::string comparisonComment(const Comparison& comparison, const std::string& subject) {
  constexpr size_t mostLines = 10;
  constexpr size_t longestReason = 300;
  std::vector<std::string> lines;
  for (const auto& [now, before] : comparison.claims) {
    if (now.breaksBudget())
      lines.push_back("**budget** " + escapeMarkdown(now.claim.text + ": " + describeOutcome(now)));
  }
  for (const CaseComparison* each : worstFirst(comparison)) {
    if (each->verdict == Verdict::unchanged) continue;
    const std::string reasons =
        reasonsOf(*each) + (each->blamedPass ? "; most in " + *each->blamedPass : "");
    lines.push_back(fmt::format("**{}** {}: {}{}", nameOf(each->verdict),
                                escapeMarkdown(each->name),
                                escapeMarkdown(utf8Prefix(reasons, longestReason)),
                                reasons.size() > longestReason ? "…" : ""));
  }
  if (const size_t count = lines.size(); count > mostLines) {
    lines.resize(mostLines);
    lines.push_back(fmt::format("{} more are in compare.html.", count - mostLines));
  }
  const DeviceRecord& device = comparison.fresh.front()->header.device;
  const std::optional<std::string> warning = unjudgedWarning(comparison);
  std::string text = fmt::format("### pyrobench: {}\n\n{}{}.\n\n", nameOf(comparison.verdict),
                                 warning ? *warning + " " : "", tally(comparison));
  if (!lines.empty()) text += "- " + join(lines, "\n- ") + "\n\n";
  return text +
         escapeMarkdown(fmt::format("{}, on {}.{}", subject, device.name,
                                    device.isSoftware() ? " These are not GPU timings." : "")) +
         "\n";
}

std::string comparisonJunit(const Comparison& comparison) {
  std::vector<std::string> tests;
  tests.reserve(comparison.cases.size());
  for (const CaseComparison& each : comparison.cases) {
    tests.push_back(
        junitCase(each.name, each.afterMs.value_or(0), each.verdict,
                  reasonsOf(each) + (each.blamedPass ? "; most in " + *each.blamedPass : "")));
  }
  for (const auto& [now, before] : comparison.claims) {
    if (!now.isBudget) continue;
    tests.push_back(junitCase("budget: " + now.claim.text, 0,
                              now.breaksBudget() ? Verdict::regressed : Verdict::unchanged,
                              describeOutcome(now)));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"pyrobench\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n"
      "{}  </testsuite>\n</testsuites>\n",
      tests.size(), countOf(comparison, Verdict::regressed) + brokenBudgets(comparison),
      countOf(comparison, Verdict::inconclusive), join(tests, ""));
}

void removeComparison(const Path& folder) {
  if (isFolder(folder)) filesOfComparison(folder).removeAll();
}

void refuseForeignComparison(const Path& folder) {
  const Ledger files = filesOfComparison(folder);
  for (const char* name : comparisonFiles) files.refuseIfForeign(folder / name);
}

void writeComparison(const Comparison& comparison, const Path& folder, const std::string& heading) {
  Ledger files = filesOfComparison(folder);
  const WriteWatch recording = files.record();
  for (const CaseComparison& each : comparison.cases) {
    for (const auto& [before, after, step] : each.changedFrames) {
      const Picture sheet = sideBySide(decodePng(readFile(before), before.string()),
                                       decodePng(readFile(after), after.string()));
      // The scenarios of a suite may have variants of the same name.
      const Path scenario =
          comparison.fresh.size() > 1 ? after.parent_path().parent_path().filename() : "";
      writeFile(folder / "diff" / scenario / (after.stem().string() + ".diff.png"),
                encodePng(sheet));
    }
  }
  writeFile(folder / "compare.html", comparisonPage(comparison));
  writeFile(folder / "compare.json", indented(comparisonJson(comparison)));
  writeFile(folder / "compare.md", comparisonMarkdown(comparison, heading));
  writeFile(folder / "junit.xml", comparisonJunit(comparison));
}

}  // namespace pyro
