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

// The instrumented kernels must pass the check too.
void checkInstrumented(const Check& check, Checker& checker, CheckResult& result) {
  Measurement measured;
  const auto faults = trace::findFaults(checker.device(),
                                        {[] {}, [&] { measured = check.measure(checker); }}, true);
  result.fault = trace::describeFaults(faults).value_or(
      measured.error <= measured.bound ? "" : "it fails once it is instrumented");
  if (!result.fault.empty()) result.error.reset();
}

}  // namespace

std::vector<CheckResult> verify(const BuiltInKernels& workload, const Scenario* scenario,
                                const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
                                const std::optional<Profile>& profile, const CheckChoice& choice,
                                Progress& progress) {
  const std::vector<Check> checks =
      chosenChecks(workload.checks(scenario, device, shader::Library(options.shaders)), choice,
                   device, progress);
  const Json job =
      JsonObject{{"profile", optional(profileCodec()).write(profile)},
                 {"faults", choice.findsFaults},
                 {"scenario", scenario ? scenarioWithFolderCodec({}).write(*scenario) : Json()}};
  constexpr uint64_t bytesOfACheck = uint64_t{512} << 20U;
  // The first failure must not depend on which worker is faster.
  const size_t workers =
      choice.stopAtFailure ? 1 : roomForWorkers(bytesOfACheck, bytesOfACheck, device);
  // Neighbours share their pipelines. Several batches for each worker even out their lengths.
  const size_t batchSize =
      workers == 1 ? checks.size() : std::max<size_t>(groupsFor(checks.size(), 3 * workers), 4);

  std::vector<CheckResult> results(checks.size());
  size_t done = 0;
  std::vector<Batch> batches;
  for (size_t first = 0; first < checks.size(); first += batchSize) {
    Batch& batch =
        batches.emplace_back(Batch{.kind = WorkerKind::checks, .job = job, .attempts = 1});
    for (size_t i = first; i < std::min(first + batchSize, checks.size()); ++i)
      batch.items.emplace_back(checks[i].fullName());
    batch.began = [&, first](size_t item) {
      const Check& check = checks[first + item];
      results[first + item] = {.name = check.fullName(), .knownAnswer = check.knownAnswer};
      progress.update(static_cast<double>(done) / static_cast<double>(checks.size()),
                      check.fullName());
    };
    batch.noted = [&, first](size_t item, const Json& shaders) {
      results[first + item].shaders = list(text()).decode(Node(shaders, "worker"));
    };
    batch.finished = [&, first](size_t item, const Json& measurement) {
      measurementCodec().read(Node(measurement, "worker"), results[first + item]);
      ++done;
    };
    batch.failed = [&, first](size_t item, const std::string& cause, bool /*hung*/) {
      results[first + item].fault = cause;
      ++done;
    };
    batch.shouldStop = [&] {
      return choice.stopAtFailure && done > 0 && !results[done - 1].passed();
    };
  }
  runTogether(batches, workers, options, device);
  results.resize(done);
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
  return [&device, profile, checks, findsFaults = job["faults"] == true](const Json& item,
                                                                         const SendNote& send) {
    Checker checker(
        device,
        [&](Precision precision, Grid grid) { return tuningsFor(profile, precision, grid); },
        [&](const std::vector<std::string>& shaders) { send(shaders); });
    const std::string name = text().decode(Node(item, "item"));
    const Check& check = *std::ranges::find(checks, name, &Check::fullName);
    CheckResult result = checker.run(check);
    if (findsFaults && result.passed()) checkInstrumented(check, checker, result);
    return measurementCodec().write(result);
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
