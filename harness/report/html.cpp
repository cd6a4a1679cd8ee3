#include "report/html.hpp"

#include "record/series.hpp"
#include "report/page.hpp"
#include "report/page_parts.hpp"
#include "report/sections.hpp"
#include "report/suite.hpp"
#include "report/tables.hpp"

namespace pyro {
namespace {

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
                    {"branch", branchOf(header.labels)},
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
  const auto all = seriesIn(pointersTo(runs));
  // The latest runs of the scenarios on one GPU model and branch are a suite.
  std::vector<std::vector<const Run*>> suites;
  Json pictures = Json::object();
  JsonArray latest;
  for (const std::vector<const Run*>& series : all) {
    Json data = runData(*series.back());
    auto suite = std::ranges::find_if(suites, [&](const std::vector<const Run*>& each) {
      return haveSameModelAndBranch(*each.front(), *series.back());
    });
    data["suite"] = suite - suites.begin();
    (suite == suites.end() ? suites.emplace_back() : *suite).push_back(series.back());
    data["frames"] = framesData(*series.back(), all.size(), pictures);
    if (series.size() > 1) data["trend"] = trendData(series, thresholdPercent);
    data["against"] = Json::array();
    for (const std::vector<const Run*>& other : all)
      data["against"].push_back(&other == &series ? Json()
                                                  : devicesData(*series.back(), *other.back()));
    latest.push_back(std::move(data));
  }
  JsonArray overviews;
  for (const std::vector<const Run*>& suite : suites)
    overviews.push_back(suite.size() > 1 ? sectionJson(suiteSection(suite)) : Json());
  return htmlPage(nameScenarios(pointersTo(runs)),
                  JsonObject{{"runs", std::move(latest)}, {"suites", std::move(overviews)}},
                  pictures);
}

}  // namespace pyro
