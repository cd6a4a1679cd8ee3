#include <fmt/core.h>

#include "analysis/history.hpp"
#include "base/text.hpp"
#include "record/figures.hpp"
#include "report/page.hpp"
#include "report/page_parts.hpp"

namespace pyro {
namespace {

struct Obstacle {
  std::string reason;
  std::string example{};
};

std::optional<Obstacle> obstacleTo(const Measured& first, const Measured& second) {
  for (const Measured& side : {first, second}) {
    const std::string& device = side.run->header.device.name;
    if (!side.record) return Obstacle{"not run on " + device};
    if (!side.record->isTimed())
      return Obstacle{fmt::format("{} on {}", nameOf(side.record->status()), device),
                      side.record->reason()};
    if (side.record->failedCheck()) return Obstacle{"wrong on " + device};
  }
  for (const Difference& each : differencesBetween(first, second)) {
    if (each.redefines) return Obstacle{"with another scene or other settings", each.text};
  }
  return std::nullopt;
}

Json ratiosOf(const CaseRecord& record, const CaseRecord& against, const WorkloadInfo& workload) {
  Json ratios = Json::object();
  for (const Timer& timer : workload.timers) {
    ratios[timer.name] = figureJson(figureOfLogarithm(
        differenceOfMeans(logMoments(record, timer.name), logMoments(against, timer.name))));
  }
  return JsonObject{{"case", record.subject.name}, {"ratios", std::move(ratios)}};
}

}  // namespace

Json devicesData(const Run& run, const Run& against) {
  JsonArray cases;
  if (run.header.scenario.name != against.header.scenario.name) {
    return JsonObject{{"cases", cases},
                      {"omitted", JsonArray{fmt::format("They ran different scenarios: {} and {}.",
                                                        against.header.scenario.name,
                                                        run.header.scenario.name)}}};
  }
  const CaseIndex ours(run);
  const CaseIndex theirs(against);
  std::vector<std::string> names = run.header.caseNames;
  std::ranges::copy_if(against.header.caseNames, std::back_inserter(names),
                       [&](const std::string& name) { return !ours.find(name); });
  std::map<std::string, std::vector<std::string>> omitted;  // by reason
  for (const std::string& name : names) {
    const Measured first{&against, theirs.find(name)};
    const Measured second{&run, ours.find(name)};
    if (const auto obstacle = obstacleTo(first, second)) {
      omitted[obstacle->reason].push_back(
          obstacle->example.empty() ? name : fmt::format("{} ({})", name, obstacle->example));
    } else {
      cases.push_back(ratiosOf(*second.record, *first.record, run.workload()));
    }
  }
  JsonArray lines;
  for (const auto& [reason, examples] : omitted) {
    lines.emplace_back(fmt::format("{} {}{} {}.", counted(examples.size(), "case"), reason,
                                   examples.size() > 1 ? ", such as" : ":", examples.front()));
  }
  return JsonObject{{"cases", std::move(cases)}, {"omitted", std::move(lines)}};
}

}  // namespace pyro
