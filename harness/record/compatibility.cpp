#include "record/compatibility.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "scenario/document.hpp"

namespace pyro {
namespace {

// A filter leaves some forms of the scenario's own kernels uncompiled. Returns the kernels whose
// forms agree as far as both runs have them.
std::set<std::string> kernelsThatAgreeInPart(const RunHeader& before, const RunHeader& after) {
  std::set<std::string> kernels;
  if (before.formHashes.empty() ||
      (before.filter == after.filter && before.mergedIds == after.mergedIds))
    return kernels;
  const auto kernelOf = [](const std::string& form) { return form.substr(0, form.find('.')); };
  for (const auto& [form, hash] : after.formHashes) kernels.insert(kernelOf(form));
  for (const auto& [form, hash] : after.formHashes) {
    const auto old = before.formHashes.find(form);
    if (old != before.formHashes.end() && old->second != hash) kernels.erase(kernelOf(form));
  }
  return kernels;
}

}  // namespace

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
  if (const auto change = describeShaderChange(first, second))
    found.push_back(
        fmt::format("the shaders ({}; a run keeps copies of them under shader-sources)", *change));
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
  const std::set<std::string> agreeing = kernelsThatAgreeInPart(before, after);
  for (const auto& [kernel, hash] : after.kernelHashes) {
    if (agreeing.contains(kernel)) continue;
    const auto old = before.kernelHashes.find(kernel);
    if (old == before.kernelHashes.end() || old->second != hash) kernels.push_back(kernel);
  }
  if (kernels.empty() && !agreeing.empty()) return std::nullopt;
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
