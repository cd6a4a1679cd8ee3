#include "cli/flags.hpp"

#include "base/error.hpp"
#include "base/filter.hpp"
#include "base/text.hpp"
#include "cli/ci.hpp"
#include "cli/console.hpp"
#include "cli/workloads.hpp"
#include "shader/library.hpp"

namespace pyro::cli {

void DeviceFlags::declare(Arguments& arguments) {
  arguments.text({"--device", "INDEX|NAME|UUID|PCI",
                  "Default: a discrete GPU, then an integrated one, then software"},
                 options.selector);
  arguments.flag("--require-gpu", options.requireGpu, "Fail if the device is a software one");
  arguments.flag("--validate", options.validate,
                 "Run under Khronos validation, with synchronization checks");
  arguments.text({"--profile", "FILE|DIR",
                  "Kernel tuning from `tune`; from a folder, the one for this GPU model"},
                 profile);
  arguments.text({"--shaders", "DIR",
                  "Edited sources from `pyrobench shaders`, or SPIR-V, in place of the built-in"},
                 shaderFolder);
  arguments.flag("--minimal-limits", options.minimalLimits,
                 "Use no more than every Vulkan device guarantees");
  arguments.integer({"--memory-limit", "MIB", "Use no more device memory than this"},
                    options.memoryLimitMib, 8, 1 << 30);
  arguments.number(
      {"--hang-timeout", "SECONDS", "When work counts as hung. Default: 60, or 300 in software"},
      options.hangSeconds, 0.1, 1e6);
}

void DeviceFlags::loadShaders(const Scenario* scenario) {
  options.shaders = shaders.load(shaderFolder, scenario);
  if (!profile.empty()) loadProfile(profile, {});
}

gpu::DeviceInfo DeviceFlags::findDevice() const {
  return gpu::chooseDevice(gpu::listDevices(), options);
}

gpu::DeviceInfo DeviceFlags::choose(const Scenario* scenario) {
  loadShaders(scenario);
  return findDevice();
}

std::optional<Profile> DeviceFlags::profileFor(const gpu::DeviceInfo& device) const {
  if (profile.empty()) return std::nullopt;
  std::optional<Profile> loaded = loadProfile(profile, device.model());
  if (!loaded) {
    warn(fmt::format("warning: {} holds no profile for {}; using the default tuning", profile,
                     device.name));
    return std::nullopt;
  }
  const auto check = [](std::string_view what, const std::string& made, const std::string& now) {
    if (made != now)
      warn(fmt::format("warning: the profile was made for the {} {}, not {}", what, made, now));
  };
  if (!loaded->model().isSameAs(device.model())) check("device", loaded->device, device.name);
  check("driver", loaded->driver, device.driver);
  check("shaders", loaded->shaderHash, shader::Library(options.shaders).hash());
  return loaded;
}

void ScenarioFlags::declare(Arguments& arguments, bool required) {
  arguments.text({"SCENARIO", "", "A file, or the name of an embedded scenario", required}, source);
  declareChanges(arguments);
}

void ScenarioFlags::declareChanges(Arguments& arguments) {
  declareGrids(arguments, grids);
  arguments.texts({"--set", "KEY=VALUE", "A variant setting, or a dotted path in the scenario"},
                  assignments);
  arguments.integer({"--rounds", "N", "Fresh processes that each time every case"}, rounds, 1,
                    maxRounds);
  arguments.text({"--filter", "REGEX", "Only the cases in whose names it is found"}, filter);
}

Overrides ScenarioFlags::overrides() const {
  return {assignments, grids.empty() ? std::nullopt : std::optional(grids), rounds};
}

Scenario ScenarioFlags::load() const {
  return loadScenario(source, findWorkload, overrides());
}

void refuseToOverwriteScenario(const std::string& source, const Path& output) {
  if (isSameFile(source, output))
    throw InputError("{} is the scenario, and would be overwritten; choose another --out", source);
}

void SuiteFlags::declare(Arguments& arguments, bool required) {
  arguments.texts(
      {"SCENARIO", "", "Files, or names of embedded scenarios. Several make a suite", required},
      sources);
  changes.declareChanges(arguments);
}

Scenario SuiteFlags::load(const std::string& source) const {
  if (source.empty()) throw InputError("SCENARIO: the value is empty");
  Overrides overrides = changes.overrides();
  overrides.mayLackGrids = isSuite();
  return loadScenario(source, findWorkload, overrides);
}

codec::Named<Scenario> SuiteFlags::loadAll() const {
  codec::Named<Scenario> all;
  std::map<std::u32string, std::string> owners;
  for (const std::string& source : sources) {
    const std::string& name = all.emplace_back(source, load(source)).second.name;
    if (const auto [owner, isNew] = owners.try_emplace(foldedCase(name), source); !isNew) {
      throw InputError("{} and {} are both named {}; each scenario of a suite needs its own name",
                       owner->second, source, name);
    }
  }
  const auto takesGrids = [](const auto& each) { return each.second.workload->takesGrids; };
  if (!changes.grids.empty() && std::ranges::none_of(all, takesGrids))
    throw InputError("--grid: none of the scenarios has grids; give their sizes with --set");
  const auto isLeftOut = [&](const auto& each) { return !selectsCasesOf(each.second); };
  if (!all.empty() && std::ranges::all_of(all, isLeftOut))
    filterCases(expandCases(all.front().second), changes.filter);
  return all;
}

bool SuiteFlags::selectsCasesOf(const Scenario& scenario) const {
  return std::ranges::any_of(expandCases(scenario), parseFilter(changes.filter), &Case::name);
}

void RunFlags::declare(Arguments& arguments) {
  arguments.number(
      {"--until", "PERCENT", "Add rounds to each case until it can be gated at this threshold"},
      until, 0, 1e6);
  arguments.integer({"--max-rounds", "N", "The most that --until may lead to. Default: 40"},
                    mostRounds, 1, maxRounds);
  arguments.texts({"--label", "KEY=VALUE", "Stored with the run, such as commit=1a2b3c"},
                  labelTexts);
}

Labels RunFlags::labels() const {
  constexpr size_t maxBytes = 1000;
  const auto isControl = [](unsigned char letter) { return letter < ' '; };
  Labels labels;
  for (const std::string& typed : labelTexts) {
    const std::string text = validUtf8(trimmed(typed));
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || text.size() > maxBytes ||
        std::ranges::any_of(text, isControl)) {
      throw InputError("--label {}: expected KEY=VALUE, on one line of at most {} bytes",
                       utf8Prefix(text, 80), maxBytes);
    }
    labels[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return labels;
}

Labels RunFlags::labelsWithCi() const {
  Labels all = labels();
  Labels ofCi = labelsFromCi();
  // Whoever names the branch also says whether the run is a pull request's.
  if (all.contains("branch")) ofCi.erase("pull_request");
  all.merge(ofCi);
  return all;
}

void RunFlags::applyTo(MeasureSettings& measure) const {
  if (until) measure.until = until;
  if (mostRounds) measure.maxRounds = mostRounds;
}

void declareJson(Arguments& arguments, bool& json) {
  arguments.flag("--json", json, "Print JSON in place of the table");
}

void declareGrids(Arguments& arguments, std::string& grids) {
  arguments.text({"--grid", "LIST", "Grids, such as 64,96x128x96"}, grids);
}

void warnIfSoftware(const gpu::DeviceInfo& device) {
  if (device.isSoftware())
    warn("these are not GPU timings: this is a software device that runs on the CPU");
}

Path newResultsFolder(const std::string& name) {
  const std::string stamp = replaceAll(replaceAll(utcNow(), ":", ""), "-", "");
  const std::string stem = fmt::format("results/{}-{}", safeFileName(name), stamp);
  Path folder = stem;
  for (int i = 2; pathExists(folder); ++i) folder = fmt::format("{}-{}", stem, i);
  return folder;
}

}  // namespace pyro::cli
