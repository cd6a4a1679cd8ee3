#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/tune_matrix.hpp"
#include "cli/tune_settings.hpp"
#include "cli/tuning_page.hpp"
#include "cli/workloads.hpp"
#include "shader/compile.hpp"
#include "tune/header.hpp"
#include "tune/kernel_search.hpp"

namespace pyro::cli {
namespace {

class TuneCommand : public Command {
 public:
  Manual manual() const override {
    return {"tune",
            "Search this device's best kernel shapes and settings, or the matrix of a workload",
            "  pyrobench tune blur.json --set GROUP=32,64,128,256 --budget 60 --out tuned\n"
            "  pyrobench tune --replay measured.csv --trials 200\n"
            "  pyrobench tune fire --out profiles/mine\n"
            "  pyrobench run fire --profile profiles/mine\n"
            "  pyrobench tune article --grid 256 --filter /tuned/ --max-look 4 --out "
            "profiles/game"};
  }

  void declare(Arguments& arguments) override {
    scenario_.declare(arguments, false);
    arguments.text({"--out", "DIR", "Gets profile.json, tuning.h and trials.csv"}, out_);
    arguments.number(
        {"--budget", "SECONDS", "Stop in time, with the best that is confirmed by then"}, budget_,
        0.1, 1e7);
    arguments.flag("--resume", resume_, "Go on from the trials in --out");
    arguments.flag("--force", force_, "Replace the tuning in --out");
    arguments.text({"--kernel", "REGEX", "Only the kernels in whose names it is found"}, kernels_);
    arguments.flag("--exhaustive", exhaustive_, "Try every combination of group, cells and path");
    arguments.integer({"--jobs", "N", "Compilers at a time. Default: one for each core"}, jobs_, 1,
                      1024);
    matrix_.declare(arguments);
    settings_.declare(arguments);
    device_.declare(arguments);
  }

  ExitCode run() override {
    if (matrix_.isReplay()) {
      if (!scenario_.source.empty() || !out_.empty() || budget_)
        throw InputError(
            "--replay searches a table, and takes no scenario, no --out and no --budget");
      return matrix_.replay();
    }
    if (scenario_.source.empty() || out_.empty())
      throw InputError("tune needs a SCENARIO and --out DIR. See `pyrobench tune --help`");
    if (matrix_.wantsJson()) throw InputError("--json needs --replay");
    if (jobs_) shader::compilerJobs() = static_cast<size_t>(*jobs_);
    OpenScenario open = loadWithoutVariants(scenario_.source, findWorkload, scenario_.overrides());
    isMatrix_ = !dynamic_cast<const BuiltInKernels*>(open.scenario.workload.get());
    checkFlags();
    return isMatrix_ ? tuneMatrix(tune::VariantSpace(std::move(open), scenario_.filter))
                     : tuneKernels(scenario_.load());
  }

 private:
  ExitCode tuneMatrix(const tune::VariantSpace& space) {
    if (space.hasTooManyProblems())
      warn(
          "warning: the matrix makes over 16 sizes of the data, so only the first is tuned; choose "
          "some with --set");
    const Scenario examples = space.examples();
    settings_.checkFlags(examples);
    const gpu::DeviceInfo device = device_.choose(&examples);
    const FolderLock lock(out_);
    const Profile profile = begin(device, matrix_.identityOf(space, device_, scenario_.filter));
    ConsoleProgress progress;
    tune::TrialRunner runner(
        {folder().journalPath(), device_.options, device, budget_, sinceStart_}, examples,
        progress);
    tune::VariantTrials trials(runner, space, device_.options.shaders);
    const tune::MatrixTuning tuning =
        tune::tuneMatrix(trials, space, matrix_.planFor(space, rounds(), budget_.has_value()));
    progress.erase();
    writeTrials(runner, progress);
    return MatrixTuner::publish(tuning, space, profile, folder());
  }

  ExitCode tuneKernels(const Scenario& scenario) {
    const std::vector<Case> cases = filterCases(expandCases(scenario), scenario_.filter);
    const Filter wanted = parseFilter(kernels_);
    settings_.checkFlags(scenario);
    const gpu::DeviceInfo device = device_.choose(&scenario);
    const std::vector<tune::Target> targets = findTargets(scenario, cases, wanted);
    const FolderLock lock(out_);
    Profile profile = begin(device, writeScenario(scenario));
    ConsoleProgress progress;
    tune::TrialRunner runner(
        {folder().journalPath(), device_.options, device, budget_, sinceStart_}, scenario,
        progress);
    const tune::KernelTuning tuning =
        tune::tuneKernels(runner, targets,
                          {exhaustive_ ? std::numeric_limits<size_t>::max()
                                       : matrix_.trials().value_or(tune::usualShapeTrials),
                           matrix_.seed(), rounds(), settings_.isWanted() ? 0.5 : 1});
    profile.kernels = preferring(tuning.choices, profile.kernels);
    folder().writeProfile(profile);
    progress.erase();
    writeFile(folder().pagePath(), tuningPage(tuning, scenario.name, device.name));
    print(tuning.kernels.text());
    for (const std::string& kernels : tuning.together)
      printLine("These change one another's times, and were searched together: " + kernels);
    print(fmt::format("\nWhole frames\n{}\nProfile: {}\nPage: {}\n", tuning.frames.text(),
                      folder().profilePath().string(), folder().pagePath().string()));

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

  // Starts or resumes the tuning of `subject`, and returns its profile so far.
  Profile begin(const gpu::DeviceInfo& device, const Json& subject) const {
    warnIfSoftware(device);
    Profile profile{device.name, device.driver,   shader::Library(device_.options.shaders).hash(),
                    {},          device.vendorId, device.deviceId};
    profile.kernels = inheritedChoices(device, profile);
    if (isResuming()) {
      folder().resume(profile, subject, device_.options.minimalLimits);
    } else {
      folder().start(profile, subject, device_.options.minimalLimits);
    }
    return profile;
  }

  tune::Folder folder() const { return {out_, scenario_.source}; }
  bool isResuming() const { return resume_ && folder().canBeResumed(); }

  int rounds() const { return std::max(scenario_.rounds.value_or(0), tune::fewestRounds); }
  bool writesScenario() const { return isMatrix_ || settings_.isWanted(); }

  void writeTrials(const tune::TrialRunner& runner, Progress& progress) const {
    writeFile(folder().tablePath(), runner.trialsTable().csv());
    if (runner.wasCutShort())
      progress.notice("the budget ended the search early; --resume goes on from here");
  }

  void checkFlags() const {
    if (isMatrix_ && (settings_.isWanted() || exhaustive_ || !kernels_.empty()))
      throw InputError(
          "--kernel, --exhaustive, --max-error and --max-look are for the explosion; a workload is "
          "tuned over its matrix, within the tolerances of its `expect`");
    if (exhaustive_ && matrix_.trials())
      throw InputError("--exhaustive tries every shape and --trials only some; give one of them");
    if (resume_ && force_)
      throw InputError("--resume keeps a tuning and --force replaces it; give one of them");
    if (writesScenario()) refuseToOverwriteScenario(scenario_.source, folder().scenarioPath());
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
  MatrixTuner matrix_;
  Stopwatch sinceStart_;
  std::optional<int> jobs_;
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
