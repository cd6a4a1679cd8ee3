#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/run_folder.hpp"
#include "cli/run_job.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/folder.hpp"
#include "record/suite.hpp"
#include "report/sections.hpp"
#include "report/suite.hpp"
#include "report/tables.hpp"

namespace pyro::cli {
namespace {

class RunCommand : public Command {
 public:
  Manual manual() const override {
    return {"run", "Time every variant of one scenario or several, and write their reports",
            "  pyrobench run                      article on a GPU, quick on a software device\n"
            "  pyrobench run bench/*.json --out results/suite\n"
            "  pyrobench run matrix --grid 128 --filter fp16 --out results/mine\n"
            "  pyrobench run fire --set precision=fp16 --set scene.forces.vorticity=5\n"
            "  pyrobench run matrix --until 1 --label commit=1a2b3c\n"
            "  pyrobench run --resume --rounds 10 --out results/mine"};
  }

  void declare(Arguments& arguments) override {
    suite_.declare(arguments, false);
    extras_.declare(arguments);
    arguments.number({"--default-until", "PERCENT", nullptr}, defaultUntil_, 0, 1e6);
    arguments.text({"--out", "DIR", "Default: a new folder under results/"}, out_);
    arguments.flag("--dry-run", dryRun_, "List the cases and their memory, and run nothing");
    arguments.flag("--resume", resume_, "Finish the run in --out, or extend it to more --rounds");
    arguments.texts(
        {"--retime", "CASE", "With --resume, double this case's rounds, up to --max-rounds"},
        retimed_);
    arguments.flag("--force", force_, "Replace the run in --out");
    arguments.text({"--shard", "I/N", "Run the I-th of N parts of equal cost; I counts from 1"},
                   shard_);
    declareJson(arguments, json_);
    device_.declare(arguments);
  }

  ExitCode run() override {
    if (resume_ && force_)
      throw InputError("--resume keeps a run and --force replaces it; give one of them");
    if (resume_ && out_.empty()) throw InputError("--resume needs --out DIR, the run to finish");
    if (!retimed_.empty() && !resume_) throw InputError("--retime needs --resume");
    if (resume_ && !holdsRun(out_) && suite_.sources.empty())
      throw InputError("{} holds no run to resume; name a scenario to start one there", out_);

    const bool takesStoredPlans = resume_ && suite_.sources.empty();
    const RunFolder folder = takesStoredPlans ? planFromFolder() : planFromScenarios();
    requireRetimedCases();
    if (dryRun_) return listCases();

    const Machine machine(jobs_.front().flags(), commandLine);
    for (RunJob& job : jobs_) job.prepare(machine);
    const std::vector<FolderLock> locks = folder.lock();
    refuseToOverwrite(folder);
    refuseToRemoveInputs(folder);
    for (RunJob& job : jobs_) {
      if (const Path place = folder.placeOf(job.scenario().name); resume_ && holdsRun(place))
        job.continueFrom(place, suite_.changes.rounds || takesStoredPlans);
    }
    folder.begin();
    // Each gets its header first, so that --resume needs no scenarios wherever it is cut short.
    for (RunJob& job : jobs_) job.begin(folder.placeOf(job.scenario().name));
    const std::vector<Run> runs = measure(folder, machine.device);
    printResults(runs, folder);
    for (const Run& run : runs) warnOfEach(warningsOn(run));
    return outcomeOf(runs);
  }

 private:
  RunFolder folderFor(const std::vector<std::string>& scenarios, bool isSuite) const {
    const Path path =
        out_.empty() ? newResultsFolder(isSuite ? "suite" : scenarios.front()) : Path(out_);
    RunFolder folder(path, isSuite ? scenarios : std::vector<std::string>(),
                     force_    ? OldRun::replace
                     : resume_ ? OldRun::resume
                               : OldRun::refuse);
    if (!dryRun_) refuseToOverwrite(folder);
    return folder;
  }

  static void refuseToOverwrite(const RunFolder& folder) {
    folder.refuseToOverwrite("give --resume to finish it, or --force to replace it");
  }

  // An earlier run's outputs are a natural thing to expect of a later one, and its copy of a shader
  // is a natural thing to edit.
  void refuseToRemoveInputs(const RunFolder& folder) const {
    std::set<Path> doomed;
    std::error_code absent;
    for (const Path& file : folder.doomedFiles())
      doomed.insert(std::filesystem::weakly_canonical(file, absent));
    for (const RunJob& job : jobs_) {
      for (const Path& input : job.filesRead()) {
        if (doomed.contains(std::filesystem::weakly_canonical(input, absent)))
          throw InputError(
              "--force would remove {}, which the scenario reads; copy it elsewhere, or choose "
              "another --out",
              input.string());
      }
    }
  }

  RunFolder planFromScenarios() {
    if (suite_.sources.empty()) chooseDefaultScenario();
    codec::Named<Scenario> scenarios = suite_.loadAll();
    std::erase_if(scenarios, [&](const auto& each) { return !suite_.selectsCasesOf(each.second); });
    std::vector<std::string> names;
    for (const auto& [source, scenario] : scenarios) names.push_back(scenario.name);
    RunFolder folder = folderFor(names, suite_.isSuite());
    for (const auto& [source, scenario] : scenarios) {
      warnOfEach(warningsOn(scenario));
      RunHeader plan{.scenario = scenario};
      if (const Path place = folder.placeOf(scenario.name); resume_ && holdsRun(place)) {
        plan.profile = loadRunWithoutJournal(place, findWorkload).header.profile;
      } else {
        plan.labels = extras_.labelsWithCi();
      }
      addJob(std::move(plan), device_);
    }
    return folder;
  }

  // A resumed run keeps whatever the command line does not state.
  RunFolder planFromFolder() {
    std::vector<std::string> names;
    for (const Path& place : runFoldersIn(out_)) {
      RunHeader plan = loadRunWithoutJournal(place, findWorkload).header;
      plan.scenario = overridden(writeScenario(plan.scenario), headerPath(place), findWorkload,
                                 suite_.changes.overrides());
      if (plan.inputFolder) plan.scenario.folder = *plan.inputFolder;
      names.push_back(plan.scenario.name);
      DeviceFlags flags = device_;
      flags.shaders.takeCopiesOf(place);
      addJob(std::move(plan), std::move(flags));
    }
    return folderFor(names, holdsSuite(out_));
  }

  void addJob(RunHeader plan, DeviceFlags flags) {
    MeasureSettings& measure = plan.scenario.measure;
    extras_.applyTo(measure);
    if (!measure.until) measure.until = defaultUntil_;
    for (const auto& [name, value] : extras_.labels()) plan.labels[name] = value;
    if (!suite_.changes.filter.empty()) plan.filter = suite_.changes.filter;
    if (!shard_.empty()) {
      // Each scenario of a suite starts at the next shard, or the first would get all the small
      // ones.
      Shard& shard = plan.shard.emplace(parseShard(shard_));
      shard.index = (shard.index - 1 + static_cast<int>(jobs_.size())) % shard.count + 1;
    }
    plan.caseNames = chooseCases(plan);
    jobs_.emplace_back(std::move(plan), std::move(flags));
  }

  void requireRetimedCases() const {
    std::vector<std::string> names;
    for (const RunJob& job : jobs_)
      std::ranges::copy(job.run().header.caseNames, std::back_inserter(names));
    for (const std::string& name : retimed_) {
      if (std::ranges::count(names, name) == 0)
        throw InputError("--retime {}: the run has no such case{}", name, suggestion(name, names));
    }
  }

  void chooseDefaultScenario() {
    const bool software = device_.choose().isSoftware();
    suite_.sources = {software ? "quick" : "article"};
    warn(fmt::format("no scenario given: running `{}`, the default on a {}", suite_.sources.front(),
                     software ? "software device" : "GPU"));
  }

  std::vector<Run> measure(const RunFolder& folder, const gpu::DeviceInfo& device) {
    std::vector<Run> runs;
    try {
      for (RunJob& job : jobs_) {
        warn(fmt::format("{} on {}, into {}", counted(job.run().cases.size(), "case"), device.name,
                         job.run().folder.string()));
        ConsoleProgress progress;
        job.measure(progress, retimed_);
        job.report();
        runs.push_back(job.run());
      }
      folder.finish(runs);
    } catch (const Error&) {
      warn(fmt::format("what was measured is kept; to go on, add --resume --out {}",
                       folder.path().string()));
      throw;
    }
    return runs;
  }

  void printResults(const std::vector<Run>& runs, const RunFolder& folder) const {
    if (json_) {
      JsonArray cases;
      for (const Run& run : runs)
        std::ranges::move(summaryTable(run).records(), std::back_inserter(cases));
      return print(indented(JsonObject{{"folder", folder.path().string()}, {"cases", cases}}));
    }
    for (const Run& run : runs) {
      if (&run != runs.data()) print("\n");
      for (const auto describe : {describeChecks, describeWrongCases, describeRun}) {
        for (const std::string& line : describe(run)) printLine(line);
      }
      print(asText({casesSection(run)}) + asText(passSections(run)) + asText(findingSections(run)));
    }
    if (folder.isSuite()) printLine("\n" + suiteSection(pointersTo(runs)).explanation);
    printLine(fmt::format("\nReport: {}", (folder.path() / "report.html").string()));
  }

  ExitCode listCases() const {
    const gpu::DeviceInfo device = device_.findDevice();
    device_.profileFor(device);
    Table table{{"case", "memory_mib", "with_harness_mib", "status", "reason", "most_memory_mib"}};
    for (const RunJob& job : jobs_) {
      const shader::Library shaders(job.flags().options.shaders);
      for (const CaseRecord& record : job.run().cases) {
        const Fit fit = fitOf(record.subject, job.scenario(), device, shaders);
        table.rows.push_back(
            {record.subject.name, std::ceil(toMib(fit.engineBytes)),
             std::ceil(toMib(fit.deviceBytes)), fit.whyNot ? "skipped" : "fits", fit.whyNot,
             fit.mostEngineBytes ? std::optional(std::ceil(toMib(*fit.mostEngineBytes)))
                                 : std::nullopt});
      }
    }
    if (json_) {
      print(indented(JsonObject{{"cases", table.records()}}));
    } else {
      table.dropEmptyColumns();
      print(fmt::format("{}{} on {}\n", table.text(), counted(table.rows.size(), "case"),
                        device.name));
    }
    return success;
  }

  SuiteFlags suite_;
  RunFlags extras_;
  DeviceFlags device_;
  // `nightly` gives this, for those scenarios of a suite that state no `until` of their own.
  std::optional<double> defaultUntil_;
  std::string out_;
  std::string shard_;
  std::vector<std::string> retimed_;
  bool dryRun_ = false;
  bool resume_ = false;
  bool force_ = false;
  bool json_ = false;
  std::vector<RunJob> jobs_;
};

}  // namespace

std::unique_ptr<Command> makeRun() {
  return std::make_unique<RunCommand>();
}

}  // namespace pyro::cli
