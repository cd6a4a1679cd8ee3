#include "scenario/workload_info.hpp"

namespace pyro {

bool WorkloadInfo::covers(std::string_view timer, std::string_view stage) const {
  const Timer* own = findNamed(timers, stage);
  return timer == frameTimer || timer == stage || (own && own->within == timer);
}

const SectionOption* WorkloadInfo::sectionOfPath(std::string_view path) const {
  const size_t dot = path.find('.');
  const SectionOption* section =
      dot == std::string_view::npos ? nullptr : findNamed(sections, path.substr(0, dot));
  return section && section->overriding != SectionOption::Override::never ? section : nullptr;
}

std::vector<std::string> WorkloadInfo::settingNames() const {
  std::vector<std::string> names(settings.size());
  std::ranges::transform(settings, names.begin(), &Option::name);
  return names;
}

Json WorkloadInfo::defaultSettings() const {
  Json values = Json::object();
  for (const Option& setting : settings) values[setting.name] = setting.standard;
  return values;
}

std::vector<std::string> WorkloadInfo::claimMetrics() const {
  using namespace common_metric;
  std::vector<std::string> names;
  for (const Timer& timer : timers) {
    names.push_back(timer.column());
    if (!timer.within.empty()) names.push_back(timer.name + "_share");
  }
  for (const std::string_view name :
       {wallMs, memoryMib, frameDistance, frameDistanceFinest, fp16RateRatio, memoryBoundShare})
    names.emplace_back(name);
  for (const Metric& metric : metrics) names.push_back(metric.name);
  for (const Metric& metric : stepMetrics) {
    if (!findNamed(metrics, metric.name)) names.push_back(metric.name);
  }
  return names;
}

}  // namespace pyro
