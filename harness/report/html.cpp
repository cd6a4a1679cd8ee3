#include "report/html.hpp"

#include "report/page.hpp"
#include "report/page_parts.hpp"
#include "report/sections.hpp"
#include "report/tables.hpp"

namespace pyro {
namespace {

// The runs of each scenario and GPU model. The series that ends last comes last.
std::vector<std::vector<const Run*>> seriesIn(std::span<const Run> runs) {
  std::vector<std::vector<const Run*>> all;
  for (const Run& run : runs) {
    const auto known = std::ranges::find_if(all, [&](const std::vector<const Run*>& series) {
      const RunHeader& other = series.back()->header;
      return other.device.model().isSameAs(run.header.device.model()) &&
             other.scenario.name == run.header.scenario.name;
    });
    (known == all.end() ? all.emplace_back() : *known).push_back(&run);
  }
  std::ranges::sort(all, {}, [](const std::vector<const Run*>& series) { return series.back(); });
  return all;
}

Json stagesOf(const WorkloadInfo& workload) {
  Json stages = Json::array();
  for (const Timer& timer : workload.timers) {
    if (timer.name != frameTimer) stages.push_back(timer.name);
  }
  return stages;
}

// The metrics that time is plotted against.
Json errorsOf(const WorkloadInfo& workload) {
  JsonArray errors;
  for (const Metric& error : ownResultsOf(workload).errors()) errors.emplace_back(error.name);
  for (const Metric& metric : workload.metrics) {
    if (metric.better == Metric::Better::lower && !metric.heading.empty())
      errors.emplace_back(metric.name);
  }
  return errors;
}

Json runData(const Run& run) {
  const RunHeader& header = run.header;
  JsonArray findings;
  for (const Section& section : findingSections(run)) findings.push_back(sectionJson(section));
  return JsonObject{{"scenario", header.scenario.name},
                    {"description", header.scenario.description},
                    {"device", header.device.name},
                    {"time", header.time},
                    {"commit", header.build.commit},
                    {"version", header.build.version},
                    {"lines", describeRun(run)},
                    {"stages", stagesOf(run.workload())},
                    {"errors", errorsOf(run.workload())},
                    {"meanings", meaningsOf(run)},
                    {"wrong", describeWrongCases(run)},
                    {"warnings", warningsOn(run)},
                    {"summary", summaryTable(run).json()},
                    {"passes", passesTable(run).json()},
                    {"findings", std::move(findings)},
                    {"cases", sectionJson(casesSection(run))},
                    {"checks", sectionJson(checksSection(run))},
                    {"variants", sectionJson(variantsSection(run))}};
}

}  // namespace

std::string htmlReport(std::span<const Run> runs, double thresholdPercent) {
  const auto all = seriesIn(runs);
  Json pictures = Json::object();
  JsonArray latest;
  for (const std::vector<const Run*>& series : all) {
    Json data = runData(*series.back());
    data["frames"] = framesData(*series.back(), all.size(), pictures);
    if (series.size() > 1) data["trend"] = trendData(series, thresholdPercent);
    data["against"] = Json::array();
    for (const std::vector<const Run*>& other : all)
      data["against"].push_back(&other == &series ? Json()
                                                  : devicesData(*series.back(), *other.back()));
    latest.push_back(std::move(data));
  }
  return htmlPage(runs.back().header.scenario.name, JsonObject{{"runs", std::move(latest)}},
                  pictures);
}

}  // namespace pyro
