#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/tune_settings.hpp"
#include "tune/folder.hpp"
#include "tune/header.hpp"
#include "tune/kernel_search.hpp"
#include "tune/matrix_search.hpp"

namespace pyro::cli {
namespace {

class TuneCommand : public Command {
 public:
  Manual manual() const override {
    return {"tune",
            "Search this device's best kernel shapes and settings, or the matrix of a workload",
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
    std::vector<Case> cases = filterCases(expandCases(scenario), scenario_.filter);
    isMatrix_ = !dynamic_cast<const BuiltInKernels*>(scenario.workload.get());
    if (isMatrix_) keepOneProblem(cases);
    const Filter wanted = parseFilter(kernels_);
    checkFlags();
    settings_.checkFlags(scenario);
    const gpu::DeviceInfo device = device_.choose(&scenario);
    Profile profile{device.name, device.driver,   shader::Library(device_.options.shaders).hash(),
                    {},          device.vendorId, device.deviceId};
    const auto targets =
        isMatrix_ ? std::vector<tune::Target>() : findTargets(scenario, cases, wanted);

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
    if (isMatrix_) return searchMatrix(runner, progress, cases, profile);
    const tune::KernelTuning tuning =
        tune::tuneKernels(runner, targets, {exhaustive_, rounds(), settings_.isWanted() ? 0.5 : 1});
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
    writeTrials(runner, progress);
    for (const std::string& fault : tuning.faults) progress.notice(fault);
    if (!tuning.faults.empty()) return couldNotRun;
    return tuned || !settings_.isWanted() ? success : checkFailed;
  }

 private:
  tune::Folder folder() const { return {out_, scenario_.source}; }
  bool isResuming() const { return resume_ && folder().canBeResumed(); }

  int rounds() const { return std::max(scenario_.rounds.value_or(0), tune::fewestRounds); }
  bool writesScenario() const { return isMatrix_ || settings_.isWanted(); }

  void writeTrials(const tune::TrialRunner& runner, Progress& progress) const {
    writeFile(folder().tablePath(), runner.trialsTable().csv());
    if (runner.wasCutShort())
      progress.notice("the budget ended the search early; --resume goes on from here");
  }

  // A smaller problem would win by being smaller.
  static void keepOneProblem(std::vector<Case>& cases) {
    const Case first = cases.front();
    if (const size_t others =
            std::erase_if(cases, [&](const Case& each) { return each.baseline != first.baseline; }))
      warn(
          fmt::format("warning: leaving out {} whose data has other sizes than that of {}; tune "
                      "each size with --set",
                      counted(others, "variant"), first.variant));
  }

  ExitCode searchMatrix(tune::TrialRunner& runner, ConsoleProgress& progress,
                        const std::vector<Case>& cases, const Profile& profile) const {
    const tune::MatrixTuning tuning = tune::tuneMatrix(runner, cases, rounds());
    progress.erase();
    writeTrials(runner, progress);
    if (!tuning.doubt.empty()) warn(tuning.doubt);
    if (!tuning.winner) {
      warn(fmt::format("of the {} tried, none runs and passes its check; see {}",
                       counted(tuning.tried, "variant"), folder().tablePath().string()));
      return checkFailed;
    }
    Scenario tuned = runner.scenario();
    tuned.description = std::string(tune::Folder::scenarioMark) +
                        "the tolerances, after the variant that it is held against.";
    tuned.claims.clear();
    tuned.ladder.clear();
    std::erase_if(tuned.variants, [&](const Variant& each) {
      return each.name != tuning.winner->variant &&
             tuned.name + "/" + each.name != tuning.winner->baseline;
    });
    folder().writeScenario(tuned);
    writeFile(folder().headerPath(),
              tune::headerOf(profile, tuning.winner->variant,
                             workloadOf(tuned).definesOf(*tuning.winner, tuned)));
    print(fmt::format("Tried {} of {}.\n{}\nScenario: {}\nDefines: {}\n", tuning.tried,
                      counted(cases.size(), "variant"), tuning.finalists.text(),
                      folder().scenarioPath().string(), folder().headerPath().string()));
    return success;
  }

  void checkFlags() const {
    if (isMatrix_ && (settings_.isWanted() || exhaustive_ || !kernels_.empty()))
      throw InputError(
          "--kernel, --exhaustive, --max-error and --max-look are for the explosion; a workload is "
          "tuned over its matrix, within the tolerances of its `expect`");
    if (resume_ && force_)
      throw InputError("--resume keeps a tuning and --force replaces it; give one of them");
    if (writesScenario()) scenario_.refuseToOverwrite(folder().scenarioPath());
    folder().refuseForeignFiles(writesScenario());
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
          return fitOf(each, scenario, device.info(), device.shaders()).whyNot.has_value();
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
  bool isMatrix_ = false;  // the scenario has a workload of its own
};

}  // namespace

std::unique_ptr<Command> makeTune() {
  return std::make_unique<TuneCommand>();
}

}  // namespace pyro::cli
