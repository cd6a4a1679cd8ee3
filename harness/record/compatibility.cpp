#include "record/compatibility.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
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
  if (first.shaderHash != second.shaderHash)
    found.push_back(fmt::format("the shaders ({}; a run keeps copies of them under shader-sources)",
                                describeShaderChange(first, second).value_or("")));
  if (const auto change = describeInputChange(first, second)) found.push_back(*change);
  if (first.profile != second.profile) found.emplace_back("the profile");
  if (first.device.minimalLimits != second.device.minimalLimits ||
      first.device.memoryLimitMib != second.device.memoryLimitMib) {
    found.emplace_back("the device's limits (--minimal-limits or --memory-limit)");
  }

  Scenario other = second.scenario;
  other.measure.rounds = first.scenario.measure.rounds;
  other.measure.until = first.scenario.measure.until;
  other.measure.maxRounds = first.scenario.measure.maxRounds;
  const std::vector<std::string> changes =
      differences(writeScenario(first.scenario), writeScenario(other));
  if (!changes.empty()) {
    found.push_back(fmt::format("the scenario ({}{})", changes.front(),
                                changes.size() > 1 ? ", and more" : ""));
  }
  return found;
}

std::optional<std::string> describeInputChange(const RunHeader& before, const RunHeader& after) {
  // A file may have moved to another folder, but its name says what it is for.
  std::vector<std::string> files;
  std::set<Path> names;
  for (const auto& [one, other] : {std::pair(&after, &before), {&before, &after}}) {
    for (const auto& file : one->inputHashes) {
      const Path name = Path(file.first).filename();
      const auto isSame = [&](const auto& each) {
        return each.second == file.second && Path(each.first).filename() == name;
      };
      if (std::ranges::none_of(other->inputHashes, isSame) && names.insert(name).second)
        files.push_back(file.first);
    }
  }
  return files.empty() ? std::nullopt : std::optional("the contents of " + join(files));
}

std::optional<std::string> describeShaderChange(const RunHeader& before, const RunHeader& after) {
  if (before.shaderHash == after.shaderHash) return std::nullopt;
  std::vector<std::string> kernels;
  for (const auto& [kernel, hash] : after.kernelHashes) {
    const auto old = before.kernelHashes.find(kernel);
    if (old == before.kernelHashes.end() || old->second != hash) kernels.push_back(kernel);
  }
  const auto compilersOf = [](const RunHeader& run) {
    return run.compilers.empty() ? "pyrobench's own" : join(run.compilers);
  };
  const std::string cause = before.compilers == after.compilers
                                ? ""
                                : fmt::format(", and so did the compiler ({} -> {})",
                                              compilersOf(before), compilersOf(after));
  if (kernels.empty() || before.kernelHashes.empty()) return "the shaders changed" + cause;
  return "these kernels changed: " + join(kernels) + cause;
}

}  // namespace pyro
