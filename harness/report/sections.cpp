#include "report/sections.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "record/folder.hpp"
#include "record/own_files.hpp"
#include "record/stopping_rule.hpp"
#include "report/tables.hpp"

namespace pyro {
namespace {

// Recording and submitting a frame takes a little time anyway, which an engine would overlap.
std::optional<double> largeWallTime(const CaseRecord& record) {
  constexpr double usualGapMs = 0.5;
  const std::optional<Figure> wall = wallTimeOf(record);
  const std::optional<Figure> frame = timeOf(record, frameTimer);
  if (!wall || !frame || wall->value < std::max(1.25 * frame->value, frame->value + usualGapMs))
    return std::nullopt;
  return wall->value;
}

std::string noteOn(const CaseRecord& record, const OwnResults& own) {
  if (record.status() != Status::ok)
    return nameOf(record.status()) + ": " + std::string(utf8Prefix(record.reason(), 200));
  std::vector<std::string> notes;
  if (record.failedCheck()) notes.emplace_back("WRONG: it fails its check");
  if (const auto wall = largeWallTime(record))
    notes.push_back(rounded(wall) + " ms by the host's clock");
  if (const auto note = record.capture ? own.noteOn(*record.capture) : std::nullopt)
    notes.push_back(*note);
  // The warnings give the reason of an unchecked case, which is too long for a table.
  if (record.isUnchecked()) notes.emplace_back("unchecked");
  if (!record.reason().empty() && !record.isUnchecked() && !record.failedCheck())
    notes.push_back(record.reason());
  if (const size_t count = disturbedRounds(record); count > 0)
    notes.push_back(counted(count, "disturbed round"));
  return join(notes);
}

Section passSection(const Run& run, const CaseRecord& record, std::string_view role) {
  Section section{
      fmt::format("Passes of {}, {}", record.subject.name, role),
      "",
      {{"stage", "pass", "ms", "GB/s", "of copy", "registers", "shared bytes", "spills", "note"}}};
  for (const PassTime& pass : passTimes(record)) {
    const Bandwidth bandwidth = bandwidthOf(pass, run.header);
    section.table.rows.push_back(
        {pass.stage == frameTimer ? "" : pass.stage, pass.pass,
         describeTime(run, timeOfPass(record, pass.pass)), rounded(bandwidth.gbPerS),
         bandwidth.percentOfCopy ? fmt::format("{:.0f}%", *bandwidth.percentOfCopy) : "",
         pass.registers, pass.sharedBytes, pass.spills,
         bandwidth.beatsTheMemory() ? "cached or compressed" : ""});
  }
  explainColumns(section, {{"GB/s", "The bytes that the pass must read and write, over its time."},
                           {"of copy", "That rate, as a share of a plain buffer copy's."},
                           {"registers", "Those of one thread."},
                           {"shared bytes", "The shared memory of one group."},
                           {"spills", "The registers that did not fit, and are kept in memory."}});
  return section;
}

// The last line counts those that are left out, as so many of `rest`.
std::vector<std::string> firstOf(std::vector<std::string> lines, std::string_view rest) {
  constexpr size_t mostLines = 10;
  if (const size_t count = lines.size(); count > mostLines) {
    lines.resize(mostLines - 1);
    lines.push_back(fmt::format("{} {}", count - lines.size(), rest));
  }
  return lines;
}

// Each line becomes a paragraph of Markdown.
std::string paragraphsOf(const std::string& lines) {
  std::string text;
  for (const std::string& line : split(lines, '\n')) text += escapeMarkdown(line) + "\n\n";
  return text;
}

// A line for each reason.
std::vector<std::string> describeUncheckedCases(const Run& run) {
  std::map<std::string, std::vector<std::string>> casesByReason;
  for (const CaseRecord& record : run.cases) {
    if (record.isUnchecked()) casesByReason[record.reason()].push_back(record.subject.name);
  }
  std::vector<std::string> lines;
  lines.reserve(casesByReason.size());
  for (const auto& [reason, cases] : casesByReason) {
    lines.push_back(
        fmt::format("{} {} unchecked: {}", someOf(cases), cases.size() > 1 ? "are" : "is", reason));
  }
  return firstOf(lines, "more reasons for unchecked cases are in summary.csv");
}

}  // namespace

std::vector<std::string> describeChecks(const Run& run) {
  size_t checked = 0;
  size_t passed = 0;
  for (const CaseRecord& record : run.cases) {
    checked += record.check().has_value();
    passed += record.check() == CheckVerdict::pass;
  }
  std::vector<std::string> lines;
  if (checked > 0) {
    lines.push_back(fmt::format("Checked and found right: {} of {}.", passed,
                                counted(run.cases.size(), "case")));
    if (passed > 0)
      lines.back() +=
          fmt::format(" In {}, {}.", passed == 1 ? "it" : "each", run.workload().whatPassingShows);
  }
  if (const auto line = ownResultsOf(run.workload()).summaryOf(run)) lines.push_back(*line);
  return lines;
}

std::vector<std::string> describeRun(const Run& run) {
  const RunHeader& header = run.header;
  const MeasureSettings& measure = header.scenario.measure;
  std::vector<std::string> lines{
      fmt::format("{} on {}; driver {}; buffer copy {} GB/s.", header.scenario.name,
                  header.device.name, header.driver, rounded(header.copyGbPerS)),
      fmt::format("{} of {}{}. {}", counted(static_cast<size_t>(measure.rounds), "round"),
                  run.workload().runsPrograms
                      ? "one run of the program"
                      : counted(static_cast<size_t>(measure.steps), "frame"),
                  run.workload().hasSteps() ? fmt::format(" from step {}", measure.startStep) : "",
                  header.device.isSoftware() ? "Times are in ms."
                  : measure.rounds > 1       ? "Times are in ms, with their 95% interval."
                                             : "Times are in ms. One round gives no interval.")};
  if (const double until = measure.until.value_or(0); until > 0) {
    const auto count = [&](const auto& test) {
      return static_cast<size_t>(std::ranges::count_if(run.cases, test));
    };
    const size_t extended =
        count([&](const CaseRecord& each) { return std::ssize(each.rounds) > measure.rounds; });
    const size_t noisy =
        count([&](const CaseRecord& each) { return each.isTimed() && !canBeGated(each, until); });
    lines.push_back(
        fmt::format("{} got more rounds, to be gated at {}%.", counted(extended, "case"), until));
    if (noisy > 0) lines.back() += fmt::format(" For {}, --max-rounds was too few.", noisy);
  }
  if (!header.labels.empty()) lines.push_back("Labels: " + describeLabels(header.labels));
  if (header.device.isSoftware()) {
    lines.emplace_back(
        "These are not GPU timings: this is a software device that runs on the CPU.");
  }
  return lines;
}

std::vector<std::string> describeWrongCases(const Run& run) {
  std::vector<std::string> lines;
  for (const CaseRecord& record : run.cases) {
    if (record.capture && record.failedCheck())
      lines.push_back(fmt::format("WRONG: {} fails its check: {}", record.subject.name,
                                  record.capture->checkFault));
  }
  return firstOf(lines, "more cases are WRONG, and fail their check");
}

std::vector<std::string> describeDamagedFrames(const Run& run) {
  std::vector<std::string> lines;
  // A store keeps its nights without their frames and reports.
  if (!pathExists(run.folder / "frames") && !hasReports(run.folder)) return lines;
  for (const CaseRecord& record : run.cases) {
    if (!record.capture) continue;
    for (const Totals& totals : record.capture->totals) {
      if (const auto fault = frameFault(run.folder, record.subject, totals))
        lines.push_back(*fault);
    }
  }
  return firstOf(lines, "more frames are missing or damaged");
}

std::vector<std::string> warningsOn(const Run& run) {
  std::vector<std::string> warnings = run.workload().warningsAfter(run);
  std::ranges::move(describeUncheckedCases(run), std::back_inserter(warnings));
  std::ranges::move(describeDamagedFrames(run), std::back_inserter(warnings));
  std::set<std::string> spilling;
  for (const CaseRecord& record : run.cases) {
    for (const PassTime& pass : passTimes(record)) {
      if (pass.spills > 0) spilling.insert(pass.pass);
    }
  }
  if (!spilling.empty()) {
    warnings.push_back(
        fmt::format("registers spill to memory in {}; `pyrobench tune` may find faster shapes",
                    join({spilling.begin(), spilling.end()})));
  }
  return warnings;
}

Section casesSection(const Run& run) {
  const WorkloadInfo& workload = run.workload();
  std::vector<Metric> shown = workload.metrics;
  std::erase_if(shown, [](const Metric& metric) { return metric.heading.empty(); });
  Section section{"Cases", "", {{"variant", "grid"}}};
  std::vector<std::string>& columns = section.table.columns;
  for (const Timer& timer : workload.timers) columns.push_back(timer.name);
  columns.insert(columns.end(), {"speed-up", "MiB"});
  for (const Metric& metric : shown) columns.push_back(metric.heading);
  const OwnResults& own = ownResultsOf(workload);
  const std::vector<OwnResults::Column> ownColumns = own.columnsOf(run);
  for (const OwnResults::Column& column : ownColumns) columns.push_back(column.heading);
  columns.emplace_back("note");

  const CaseIndex index(run);
  for (const CaseRecord& record : run.cases) {
    const Capture capture = record.capture.value_or(Capture{});
    JsonArray row{record.subject.variant, gridName(record.subject.grid)};
    for (const Timer& timer : workload.timers)
      row.emplace_back(describeTime(run, timeOf(record, timer.name)));
    const auto speedup = index.speedup(record);
    row.insert(row.end(),
               {speedup ? rounded(speedup->value) + "x" : "", rounded(capture.memoryMib)});
    for (const Metric& metric : shown) row.emplace_back(describeMetric(record, metric.name));
    for (const OwnResults::Column& column : ownColumns) row.emplace_back(column.cell(record));
    row.emplace_back(noteOn(record, own));
    section.table.rows.push_back(std::move(row));
  }
  ColumnMeanings meanings;
  for (const Timer& timer : workload.timers) meanings.emplace_back(timer.name, timer.meaning);
  meanings.insert(meanings.end(), {{"speed-up", "The first variant's frame time over this one's."},
                                   {"MiB", "The device memory that it needs."}});
  for (const Metric& metric : shown) meanings.emplace_back(metric.heading, metric.meaning);
  for (const OwnResults::Column& column : ownColumns)
    meanings.emplace_back(column.heading, column.meaning);
  explainColumns(section, meanings);
  return section;
}

std::vector<Section> passSections(const Run& run) {
  // An unchecked case is shown only if there is no other, and a wrong one never.
  const auto rank = [](const CaseRecord& record) {
    const auto frame = timeOf(record, frameTimer);
    return std::tuple(frame && !record.failedCheck(), record.canBeRanked(),
                      cellCount(record.subject.grid), frame ? -frame->value : 0);
  };
  const auto fastest = std::ranges::max_element(run.cases, {}, rank);
  if (fastest == run.cases.end() || !fastest->isTimed() || fastest->failedCheck()) return {};
  std::vector<Section> sections;
  const CaseRecord* baseline = CaseIndex(run).find(fastest->subject.baseline);
  if (baseline && baseline != &*fastest && baseline->isTimed())
    sections.push_back(passSection(run, *baseline, "the baseline"));
  const char* role =
      fastest->subject.grid != noGrid ? "the fastest at the largest grid" : "the fastest";
  sections.push_back(passSection(run, *fastest, fastest->isUnchecked() ? "unchecked" : role));
  // The columns are explained once.
  if (sections.size() > 1 && sections[0].explanation == sections[1].explanation)
    sections[1].explanation.clear();
  return sections;
}

std::string asText(const std::vector<Section>& sections) {
  std::string text;
  for (const auto& [title, explanation, table] : sections) {
    text += fmt::format("\n{}\n{}{}", title, explanation.empty() ? "" : explanation + "\n",
                        table.text());
  }
  return text;
}

std::string asMarkdown(const std::vector<Section>& sections) {
  std::string text;
  for (const auto& [title, explanation, table] : sections) {
    text += fmt::format("\n## {}\n\n{}{}", escapeMarkdown(title),
                        explanation.empty() ? "" : paragraphsOf(explanation), table.markdown());
  }
  return text;
}

}  // namespace pyro
