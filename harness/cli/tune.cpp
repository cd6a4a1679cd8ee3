#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/tune_settings.hpp"
#include "tune/folder.hpp"
#include "tune/header.hpp"
#include "tune/kernel_search.hpp"

namespace pyro::cli {
namespace {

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
    arguments.text({"--out", "DIR", "Gets profile.json, tuning.h and trials.csv", true}, out_);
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
    const gpu::DeviceInfo device = device_.choose(&scenario);
    Profile profile{
        device.name, device.driver,   gpu::ShaderLibrary(device_.options.shaders).hash(),
        {},          device.vendorId, device.deviceId};
    const std::vector<tune::Target> targets = findTargets(scenario, cases, wanted);

    warnIfSoftware(device);
    const FolderLock lock(out_);
    profile.kernels = inheritedChoices(device, profile);
    if (isResuming()) {
      folder().resume(profile, scenario, device_.options.minimalLimits);
    } else {
      folder().start(profile, scenario, device_.options.minimalLimits);
    }
    ConsoleProgress progress;
    tune::TrialRunner runner({folder().journalPath(), device_.options, device, budget_, sinceStart},
                             scenario, progress);
    const tune::KernelTuning tuning =
        tune::tuneKernels(runner, targets,
                          {exhaustive_, std::max(scenario_.rounds.value_or(0), tune::fewestRounds),
                           settings_.isWanted() ? 0.5 : 1});
    profile.kernels = preferring(tuning.choices, profile.kernels);
    folder().writeProfile(profile);
    progress.erase();
    print(fmt::format("{}\nWhole frames\n{}\nProfile: {}\n", tuning.kernels.text(),
                      tuning.frames.text(), folder().profilePath().string()));

    std::optional<Scenario> tuned;
    if (settings_.isWanted()) {
      tuned = settings_.search(runner, progress, scenario, cases, profile);
      folder().writeScenario(tuned);
      if (tuned) printLine("Scenario: " + folder().scenarioPath().string());
    }
    writeFile(folder().headerPath(), tune::headerOf(profile, tuned));
    printLine("Defines: " + folder().headerPath().string());
    writeFile(folder().tablePath(), runner.trialsTable().csv());
    if (runner.wasCutShort())
      progress.notice("the budget ended the search early; --resume goes on from here");
    for (const std::string& fault : tuning.faults) progress.notice(fault);
    if (!tuning.faults.empty()) return couldNotRun;
    return tuned || !settings_.isWanted() ? success : checkFailed;
  }

 private:
  tune::Folder folder() const { return {out_, scenario_.source}; }
  bool isResuming() const { return resume_ && folder().canBeResumed(); }

  void checkFlags() const {
    if (resume_ && force_)
      throw InputError("--resume keeps a tuning and --force replaces it; give one of them");
    if (settings_.isWanted()) scenario_.refuseToOverwrite(folder().scenarioPath());
    if (settings_.isWanted() && !force_ && folder().holdsForeignScenario()) {
      throw InputError("{} would be overwritten; choose another --out, or give --force",
                       folder().scenarioPath().string());
    }
    if (folder().holdsTuningFiles() && !isResuming() && !force_) {
      throw InputError(
          "{} already holds a tuning's files; give --resume to go on, or --force to replace them",
          out_);
    }
  }

  std::vector<tune::Target> findTargets(const Scenario& scenario, const std::vector<Case>& cases,
                                        const Filter& wanted) const {
    gpu::Device device(device_.options);
    if (std::ranges::all_of(cases, [&](const Case& each) {
          return fitOf(each, scenario, device.info()).whyNot.has_value();
        })) {
      throw DeviceError("no case fits {}; `run --dry-run` says why", device.info().name);
    }
    std::set<std::string> fixedShapes;
    std::vector<tune::Target> targets =
        tune::findTargets(device, scenario, cases, wanted, fixedShapes);
    for (const std::string& kernel : fixedShapes)
      warn(fmt::format(
          "warning: {} keeps its fixed group size, because it uses its group's ids or barriers",
          kernel));
    if (targets.empty())
      throw InputError("--kernel {}: no tunable kernel of these cases matches", kernels_);
    return targets;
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
    if (!resume_ || !pathExists(folder().profilePath())) return given.kernels;
    return preferring(
        loadProfile(folder().profilePath(), device.model()).value_or(Profile{}).kernels,
        given.kernels);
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
