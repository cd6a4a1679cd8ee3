#include "record/compatibility.hpp"

#include <fmt/core.h>

#include "scenario/document.hpp"

namespace pyro {

std::vector<std::string> incompatibilities(const RunHeader& first, const RunHeader& second) {
  std::vector<std::string> found;
  const auto compare = [&](std::string_view what, const std::string& before,
                           const std::string& after) {
    if (before != after) found.push_back(fmt::format("the {} ({} -> {})", what, before, after));
  };
  const auto build = [](const BuildRecord& each) {
    return fmt::format("{} {} {}", each.version, each.commit, each.programHash);
  };
  compare("device", first.device.name, second.device.name);
  compare("driver", first.driver, second.driver);
  compare("build", build(first.build), build(second.build));
  compare("shaders", first.shaderHash, second.shaderHash);
  if (first.profile != second.profile) found.emplace_back("the profile");
  if (first.device.minimalLimits != second.device.minimalLimits ||
      first.device.memoryLimitMib != second.device.memoryLimitMib) {
    found.emplace_back("the device's limits (--minimal-limits or --memory-limit)");
  }

  Scenario other = second.scenario;
  other.measure.rounds = first.scenario.measure.rounds;
  const std::vector<std::string> changes =
      differences(writeScenario(first.scenario), writeScenario(other));
  if (!changes.empty()) {
    found.push_back(fmt::format("the scenario ({}{})", changes.front(),
                                changes.size() > 1 ? ", and more" : ""));
  }
  return found;
}

}  // namespace pyro
