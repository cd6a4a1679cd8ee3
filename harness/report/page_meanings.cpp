#include <map>

#include "base/text.hpp"
#include "record/compatibility.hpp"
#include "record/own_results.hpp"
#include "report/page_parts.hpp"

namespace pyro {
namespace {

std::string spelled(const Json& value) {
  if (value.is_null()) return "none";
  return value.is_string() ? value.get<std::string>() : oneLine(value);
}

std::string referenceOf(const OutputRecord& output, const CaseRecord& record, const Run& run) {
  if (output.reference.empty())
    return run.workload().runsPrograms ? "nothing" : "the expected file";
  return output.reference == record.subject.variant ? "nothing: it is the reference"
                                                    : "the variant " + output.reference;
}

}  // namespace

Section checksSection(const Run& run) {
  Table table{{"variant", "verdict", "outputs", "held to", "reason"}};
  for (const CaseRecord& record : run.cases) {
    const std::optional<CheckVerdict> check = record.check();
    if (!record.capture || !check) continue;
    std::map<std::string, std::vector<std::string>> outputsByReference;
    for (const OutputRecord& output : record.capture->outputs)
      outputsByReference[referenceOf(output, record, run)].push_back(output.name);
    for (const auto& [reference, outputs] : outputsByReference) {
      table.rows.push_back({record.subject.variant, nameOf(*check), someOf(outputs), reference,
                            record.failedCheck() ? record.capture->checkFault : record.reason()});
    }
  }
  table.dropEmptyColumns();
  return {"Checks", "A variant passes if " + run.workload().whatPassingShows + ".",
          std::move(table)};
}

Section variantsSection(const Run& run) {
  std::vector<const Case*> variants;
  for (const CaseRecord& record : run.cases) {
    if (std::ranges::count(variants, record.subject.variant, &Case::variant) == 0)
      variants.push_back(&record.subject);
  }
  Table table{{"variant"}};
  for (const Case* variant : variants) table.rows.push_back({variant->variant});
  std::vector<std::string> common;
  for (const Option& setting : run.workload().settings) {
    std::vector<std::string> values(variants.size());
    std::ranges::transform(variants, values.begin(), [&](const Case* variant) {
      return spelled(memberOf(variant->settings, setting.name));
    });
    if (!values.empty() && std::ranges::count(values, values.front()) == std::ssize(values)) {
      common.push_back(setting.name + " " + values.front());
      continue;
    }
    table.columns.push_back(setting.name);
    for (size_t i = 0; i < values.size(); ++i) table.rows[i].emplace_back(values[i]);
  }
  table.columns.emplace_back("overrides");
  const Json& shared = run.header.scenario.sections;
  for (size_t i = 0; i < variants.size(); ++i) {
    Json own = shared;
    own.update(variants[i]->sections);
    table.rows[i].emplace_back(join(differences(shared, own), "; "));
  }
  table.dropEmptyColumns();
  return {"Variants", common.empty() ? "" : "All have " + join(common) + ".", std::move(table)};
}

Json meaningsOf(const Run& run) {
  const WorkloadInfo& workload = run.workload();
  Json meanings =
      JsonObject{{"speed-up", "The baseline's frame time over this one's."},
                 {"MiB", "The most device memory that an engine would need."},
                 {"overrides", "Where the variant departs from the rest of the scenario."}};
  for (const auto& column : ownResultsOf(workload).columnsOf(run))
    meanings[column.heading] = column.meaning;
  for (const Metric& error : ownResultsOf(workload).errors()) meanings[error.name] = error.meaning;
  for (const Timer& timer : workload.timers) meanings[timer.name] = timer.meaning;
  for (const Option& setting : workload.settings)
    meanings[setting.name] = memberOf(setting.schema, "description");
  for (const Metric& metric : workload.metrics) {
    meanings[metric.name] = metric.meaning;
    if (!metric.heading.empty()) meanings[metric.heading] = metric.meaning;
  }
  return meanings;
}

}  // namespace pyro
