#include "bench/verify.hpp"

#include <iterator>

#include "base/error.hpp"
#include "base/filter.hpp"
#include "scenario/document.hpp"

namespace pyro::bench {
namespace {

using namespace codec;

const Codec<CheckResult>& measurementCodec() {
  static const Codec<CheckResult> measurement = object<CheckResult>({
      key("error", &CheckResult::error, optional(number())),
      key("bound", &CheckResult::bound, optional(number())),
      key("fault", &CheckResult::fault, text()),
      key("shaders", &CheckResult::shaders, list(text())),
  });
  return measurement;
}

std::vector<Check> chosenChecks(std::vector<Check> checks, const CheckChoice& choice,
                                const gpu::DeviceInfo& device, Progress& progress) {
  const Check example = checks.front();
  const Filter wantedGroup = parseFilter(choice.groups);
  std::erase_if(checks, [&](const Check& check) { return !wantedGroup(check.group); });
  if (checks.empty()) {
    throw InputError("--filter {}: no group of checks matches; names look like {}", choice.groups,
                     example.group);
  }
  const Filter wantedName = parseFilter(choice.names);
  std::erase_if(checks, [&](const Check& check) { return !wantedName(check.fullName()); });
  if (checks.empty())
    throw InputError("--check {}: no check matches; names look like {}", choice.names,
                     example.fullName());
  if (device.whyNoFp16.empty()) return checks;
  progress.notice("FP16 is not checked, because the device cannot run it: " + device.whyNoFp16);
  std::erase_if(checks, [](const Check& check) { return check.precision != Precision::fp32; });
  if (checks.empty()) throw DeviceError("{} can run none of these checks", device.name);
  return checks;
}

}  // namespace

std::vector<CheckResult> verify(const BuiltInKernels& workload, const Scenario* scenario,
                                const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
                                const std::optional<Profile>& profile, const CheckChoice& choice,
                                Progress& progress) {
  const std::vector<Check> checks =
      chosenChecks(workload.checks(scenario, device, shader::Library(options.shaders)), choice,
                   device, progress);
  Batch batch{.kind = WorkerKind::checks,
              .job = JsonObject{{"profile", optional(profileCodec()).write(profile)},
                                {"scenario",
                                 scenario ? scenarioWithFolderCodec({}).write(*scenario) : Json()}},
              .attempts = 1};
  for (const Check& check : checks) batch.items.emplace_back(check.fullName());

  std::vector<CheckResult> results;
  CheckResult current;
  batch.began = [&](size_t item) {
    current = {.name = checks[item].fullName(), .knownAnswer = checks[item].knownAnswer};
    progress.update(static_cast<double>(item) / static_cast<double>(checks.size()), current.name);
  };
  batch.noted = [&](const Json& shaders) {
    current.shaders = list(text()).decode(Node(shaders, "worker"));
  };
  batch.finished = [&](size_t /*item*/, const Json& measurement) {
    measurementCodec().read(Node(measurement, "worker"), results.emplace_back(current));
  };
  batch.failed = [&](size_t /*item*/, const std::string& cause, bool /*hung*/) {
    results.emplace_back(current).fault = cause;
  };
  batch.shouldStop = [&] {
    return choice.stopAtFailure && !results.empty() && !results.back().passed();
  };
  runBatch(batch, options, device);
  return results;
}

ItemHandler makeCheckHandler(gpu::Device& device, const Json& job, const FindWorkload& find) {
  const Node node(job, "job");
  const std::optional<Profile> profile = optional(profileCodec()).decode(node.member("profile"));
  const std::optional<Scenario> scenario =
      optional(scenarioWithFolderCodec(find)).decode(node.member("scenario"));
  const std::vector<Check> checks =
      dynamic_cast<const BuiltInKernels&>(scenario ? *scenario->workload : *find({}))
          .checks(scenario ? &*scenario : nullptr, device.info(), device.shaders());
  return [&device, profile, checks](const Json& item, const SendNote& send) {
    Checker checker(
        device,
        [&](Precision precision, Grid grid) { return tuningsFor(profile, precision, grid); },
        [&](const std::vector<std::string>& shaders) { send(shaders); });
    const std::string name = text().decode(Node(item, "item"));
    return measurementCodec().write(
        checker.run(*std::ranges::find(checks, name, &Check::fullName)));
  };
}

std::set<std::string> suspects(const std::vector<CheckResult>& results) {
  // A known answer runs many kernels and tests few, so passing one clears none.
  std::multiset<std::string> passes;
  std::vector<const CheckResult*> failed;
  for (const CheckResult& result : results) {
    if (!result.passed()) failed.push_back(&result);
    if (result.passed() && !result.knownAnswer)
      passes.insert(result.shaders.begin(), result.shaders.end());
  }
  // The checks with the fewest kernels say most, and may explain the others.
  std::ranges::stable_sort(failed, {},
                           [](const CheckResult* result) { return result->shaders.size(); });
  std::set<std::string> found;
  for (const CheckResult* result : failed) {
    if (std::ranges::any_of(result->shaders,
                            [&](const auto& shader) { return found.contains(shader); }))
      continue;
    // A fault may spare some checks of its kernel, so the least cleared kernels are the suspects.
    size_t fewest = results.size();
    for (const std::string& shader : result->shaders)
      fewest = std::min(fewest, passes.count(shader));
    for (const std::string& shader : result->shaders) {
      if (passes.count(shader) == fewest) found.insert(shader);
    }
  }
  return found;
}

}  // namespace pyro::bench
