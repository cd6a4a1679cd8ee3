#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/tune_settings.hpp"
#include "tune/kernel_search.hpp"

namespace pyro::cli {
namespace {

constexpr std::array tuningFiles{"profile.json", "trials.csv", "trials.jsonl", "tuning.json"};

// `first`, and those of `second` for other kernels, precisions or grids.
std::vector<KernelChoice> preferring(std::vector<KernelChoice> first,
                                     const std::vector<KernelChoice>& second) {
  for (const KernelChoice& choice : second) {
    const auto isSame = [&](const KernelChoice& other) {
      return other.kernel == choice.kernel && other.precision == choice.precision &&
             other.grid == choice.grid;
    };
    if (std::ranges::none_of(first, isSame)) first.push_back(choice);
  }
  return first;
}

class TuneCommand : public Command {
 public:
  Manual manual() const override {
    return {"tune",
            "Search this device's best kernel shapes, and the fastest settings within an error",
            "  pyrobench tune fire --out profiles/mine\n"
            "  pyrobench run fire --profile profiles/mine\n"
            "  pyrobench tune article --grid 256 --filter /tuned/ --max-look 4 --out "
            "profiles/game"};
  }

  void declare(Arguments& arguments) override {
    scenario_.declare(arguments, true);
    arguments.text({"--out", "DIR", "Gets profile.json and trials.csv", true}, out_);
    arguments.number(
        {"--budget", "SECONDS", "Stop in time, with the best that is confirmed by then"}, budget_,
        0.1, 1e7);
    arguments.flag("--resume", resume_, "Go on from the trials in --out");
    arguments.flag("--force", force_, "Replace the tuning in --out");
    arguments.text({"--kernel", "REGEX", "Only the kernels in whose names it is found"}, kernels_);
    arguments.flag("--exhaustive", exhaustive_, "Try every combination of group, cells and path");
    settings_.declare(arguments);
    device_.declare(arguments);
  }

  ExitCode run() override {
    const Stopwatch sinceStart;
    const Scenario scenario = scenario_.load();
    const std::vector<Case> cases = filterCases(expandCases(scenario), scenario_.filter);
    const Filter wanted = parseFilter(kernels_);
    settings_.checkFlags(scenario);
    checkFlags();
    const gpu::DeviceInfo device = device_.choose();
    Profile profile{
        device.name, device.driver,   gpu::ShaderLibrary(device_.options.shaderFolder).hash(),
        {},          device.vendorId, device.deviceId};
    const std::vector<tune::Target> targets = findTargets(cases, wanted);

    warnIfSoftware(device);
    const FolderLock lock(out_);
    profile.kernels = inheritedChoices(device, profile);
    prepareFolder(scenario, profile);
    ConsoleProgress progress;
    tune::Lab lab({file("trials.jsonl"), device_.options, device, budget_, sinceStart}, scenario,
                  progress);
    const tune::KernelTuning tuning =
        tune::tuneKernels(lab, targets,
                          {exhaustive_, std::max(scenario_.rounds.value_or(0), tune::fewestRounds),
                           settings_.isWanted() ? 0.5 : 1});
    profile.kernels = preferring(tuning.choices, profile.kernels);
    writeProfile(profile);
    progress.erase();
    print(fmt::format("{}\nWhole frames\n{}\nProfile: {}\n", tuning.kernels.text(),
                      tuning.frames.text(), file("profile.json").string()));

    const bool found = !settings_.isWanted() ||
                       writeScenarioFile(settings_.search(lab, progress, scenario, cases, profile));
    writeFile(file("trials.csv"), lab.trialsTable().csv());
    if (lab.wasCutShort())
      progress.notice("the budget ended the search early; --resume goes on from here");
    for (const std::string& fault : tuning.faults) progress.notice(fault);
    if (!tuning.faults.empty()) return couldNotRun;
    return found ? success : checkFailed;
  }

 private:
  Path file(const char* name) const { return Path(out_) / name; }

  bool hasGeneratedScenario() const {
    const Path path = file("scenario.json");
    return pathExists(path) && !isSameFile(path, scenario_.source) &&
           readFile(path).find(SettingsTuner::mark) != std::string::npos;
  }

  void checkFlags() const {
    if (resume_ && force_)
      throw InputError("--resume keeps a tuning and --force replaces it; give one of them");
    const bool resuming = resume_ && pathExists(file("tuning.json"));
    const bool occupied =
        std::ranges::any_of(tuningFiles, [&](const char* name) { return pathExists(file(name)); });
    if (settings_.isWanted()) scenario_.refuseToOverwrite(file("scenario.json"));
    if (settings_.isWanted() && !force_ && pathExists(file("scenario.json")) &&
        !hasGeneratedScenario()) {
      throw InputError("{} would be overwritten; choose another --out, or give --force",
                       file("scenario.json").string());
    }
    if (occupied && !resuming && !force_) {
      throw InputError(
          "{} already holds a tuning's files; give --resume to go on, or --force to replace them",
          out_);
    }
  }

  std::vector<tune::Target> findTargets(const std::vector<Case>& cases,
                                        const Filter& wanted) const {
    gpu::Device device(device_.options);
    if (tune::findTargets(device, cases, [](const std::string&) { return true; }).empty()) {
      throw DeviceError("no case fits {}; `run --dry-run` says why", device.info().name);
    }
    std::vector<tune::Target> targets = tune::findTargets(device, cases, wanted);
    if (targets.empty())
      throw InputError("--kernel {}: no tunable kernel of these cases matches", kernels_);
    return targets;
  }

  // tuning.json says what the journal's trials were measured on.
  void prepareFolder(const Scenario& scenario, const Profile& machine) const {
    const Json identity = Json::Object{{"device", machine.device},
                                       {"driver", machine.driver},
                                       {"shader_hash", machine.shaderHash},
                                       {"minimal_limits", device_.options.minimalLimits},
                                       {"scenario", writeScenario(scenario)}};
    const Path path = file("tuning.json");
    if (resume_ && pathExists(path)) {
      const auto changes = differences(parseJson(readFile(path), path.string()), identity);
      if (!changes.empty())
        throw InputError("cannot resume {}, because it began with something else: {}", out_,
                         changes.front());
      return;
    }
    if (hasGeneratedScenario()) removeFile(file("scenario.json"));
    for (const char* name : tuningFiles) {
      if (file(name) != file("profile.json")) removeFile(file(name));
    }
    // At once, because --profile may be the very file that this replaces.
    writeProfile(machine);
    writeFile(path, identity.pretty());
  }

  void writeProfile(const Profile& profile) const {
    writeFile(file("profile.json"), profileCodec().write(profile).pretty());
  }

  // These stay where this search settles nothing, so that a profile can grow.
  std::vector<KernelChoice> inheritedChoices(const gpu::DeviceInfo& device,
                                             const Profile& machine) const {
    Profile given = device_.profileFor(device).value_or(machine);
    if (given.device != machine.device || given.driver != machine.driver ||
        given.shaderHash != machine.shaderHash) {
      warn("warning: its entries are not carried over, since they would pass for measured here");
      given.kernels.clear();
    }
    if (!resume_ || !pathExists(file("profile.json"))) return given.kernels;
    return preferring(loadProfile(file("profile.json"), device.model()).value_or(Profile{}).kernels,
                      given.kernels);
  }

  // False if there is none.
  bool writeScenarioFile(const std::optional<Scenario>& tuned) const {
    // One from an earlier search, within other limits, would pass for this one's.
    if (!tuned && hasGeneratedScenario()) removeFile(file("scenario.json"));
    if (!tuned) return false;
    writeFile(file("scenario.json"), writeMinimalScenario(*tuned).pretty());
    printLine("Scenario: " + file("scenario.json").string());
    return true;
  }

  ScenarioFlags scenario_;
  DeviceFlags device_;
  SettingsTuner settings_;
  std::string out_;
  std::string kernels_;
  std::optional<double> budget_;
  bool resume_ = false;
  bool force_ = false;
  bool exhaustive_ = false;
};

}  // namespace

std::unique_ptr<Command> makeTune() {
  return std::make_unique<TuneCommand>();
}

}  // namespace pyro::cli
