#include "report/exports.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "report/html.hpp"
#include "report/pairs.hpp"
#include "report/sections.hpp"
#include "report/side_by_side.hpp"
#include "report/tables.hpp"

namespace pyro {
namespace {

// The events that a slice lies in, outermost first.
std::vector<std::string> nestingOf(const Slice& slice, const WorkloadInfo& workload) {
  std::vector<std::string> path{fmt::format("frame {}", slice.step)};
  if (const Timer* stage = findNamed(workload.timers, slice.stage); stage && !stage->within.empty())
    path.push_back(stage->within);
  if (slice.stage != frameTimer) path.push_back(slice.stage);
  path.push_back(slice.pass);
  for (int level = 1; level <= slice.level.value_or(0); ++level)
    path.push_back(fmt::format("level {}", level));
  return path;
}

void addTimeline(const std::vector<Slice>& timeline, const WorkloadInfo& workload, size_t track,
                 JsonArray& events) {
  struct Open {
    std::string name;
    size_t event;
    double startNs;
  };
  std::vector<Open> open;
  double nowNs = 0;  // whole nanoseconds, so that nested events end together exactly
  const auto closeDownTo = [&](size_t depth) {
    for (; open.size() > depth; open.pop_back())
      events[open.back().event]["dur"] = (nowNs - open.back().startNs) / 1e3;
  };
  for (const Slice& slice : timeline) {
    const std::vector<std::string> path = nestingOf(slice, workload);
    closeDownTo(
        static_cast<size_t>(std::ranges::mismatch(open, path, {}, &Open::name).in1 - open.begin()));
    while (open.size() < path.size()) {
      open.push_back({path[open.size()], events.size(), nowNs});
      events.emplace_back(JsonObject{{"name", open.back().name},
                                     {"cat", slice.stage},
                                     {"ph", "X"},
                                     {"pid", 1},
                                     {"tid", track},
                                     {"ts", nowNs / 1e3}});
    }
    nowNs += std::round(slice.ms * 1e6);
  }
  closeDownTo(0);
}

Json trackName(std::string_view kind, size_t track, const std::string& name) {
  return JsonObject{{"name", kind},
                    {"ph", "M"},
                    {"pid", 1},
                    {"tid", track},
                    {"args", JsonObject{{"name", name}}}};
}

}  // namespace

Json benchmarkDocument(const Run& run) {
  const RunHeader& header = run.header;
  JsonArray rows;
  for (const CaseRecord& record : run.cases) {
    const auto frame = timeOf(record, frameTimer);
    if (!frame) continue;
    const std::string& name = record.subject.name;
    rows.emplace_back(JsonObject{
        {"name", name},
        {"family_index", rows.size()},
        {"per_family_instance_index", 0},
        {"run_name", name},
        {"run_type", "iteration"},
        {"repetitions", 1},
        {"repetition_index", 0},
        {"threads", 1},
        {"iterations", record.rounds.size() * record.rounds.front().times(frameTimer).size()},
        {"real_time", frame->value * 1e3},
        {"cpu_time", frame->value * 1e3},
        {"time_unit", "us"}});
  }
  // Readers require the keys about the CPU, which has no part in these times.
  const JsonObject context{{"date", header.time},
                           {"host_name", header.host},
                           {"executable", "pyrobench"},
                           {"num_cpus", 1},
                           {"mhz_per_cpu", 0},
                           {"cpu_scaling_enabled", false},
                           {"caches", JsonArray{}},
                           {"load_avg", JsonArray{}},
                           {"library_build_type", "release"},
                           {"device", header.device.name},
                           {"driver", header.driver}};
  return JsonObject{{"context", context}, {"benchmarks", std::move(rows)}};
}

Json traceDocument(const Run& run) {
  JsonArray events{trackName("process_name", 0, run.header.device.name)};
  for (size_t i = 0; i < run.cases.size(); ++i) {
    const CaseRecord& record = run.cases[i];
    if (record.rounds.empty()) continue;
    events.push_back(trackName("thread_name", i + 1, record.subject.name));
    addTimeline(record.rounds.front().timeline, run.workload(), i + 1, events);
  }
  return JsonObject{{"displayTimeUnit", "ms"}, {"traceEvents", std::move(events)}};
}

void writeReports(const Run& run) {
  const Path& folder = run.folder;
  writeFile(folder / "summary.csv", summaryTable(run).csv());
  writeFile(folder / "passes.csv", passesTable(run).csv());
  if (run.workload().hasSteps()) writeFile(folder / "totals.csv", totalsTable(run).csv());
  writeFile(folder / "samples.csv", samplesTable(run).csv());
  writeFile(folder / "benchmark.json", indented(benchmarkDocument(run)));
  writeFile(folder / "trace.json", oneLine(traceDocument(run)) + "\n");
  if (!run.header.scenario.claims.empty()) {
    writeFile(folder / "claims.csv", claimsTable(run).csv());
    writeFile(folder / "claims.md",
              fmt::format("# Findings\n\n{}\n{}", escapeMarkdown(join(describeRun(run), " ")),
                          asMarkdown(findingSections(run))));
  }
  writePairs(run);
  writeSideBySideMovies(run);
  writeFile(folder / "report.html", htmlReport({&run, 1}));
}

}  // namespace pyro
