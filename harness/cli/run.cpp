#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "bench/runner.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/runs.hpp"
#include "cli/workloads.hpp"
#include "record/compatibility.hpp"
#include "record/folder.hpp"
#include "report/exports.hpp"
#include "report/sections.hpp"
#include "report/tables.hpp"

namespace pyro::cli {
namespace {

class RunCommand : public Command {
 public:
  Manual manual() const override {
    return {"run", "Time every variant of a scenario, and write its reports and frames",
            "  pyrobench run                      article on a GPU, quick on a software device\n"
            "  pyrobench run matrix --grid 128 --filter fp16 --out results/mine\n"
            "  pyrobench run fire --set precision=fp16 --set scene.forces.vorticity=5\n"
            "  pyrobench run matrix --until 1 --label commit=1a2b3c\n"
            "  pyrobench run --resume --rounds 10 --out results/mine"};
  }

  void declare(Arguments& arguments) override {
    scenario_.declare(arguments, false);
    extras_.declare(arguments);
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
    const bool continuing = resume_ && holdsRun(out_);
    if (resume_ && !continuing && scenario_.source.empty()) {
      throw InputError("{} holds no run to resume; name a scenario to start one there", out_);
    }
    if (!dryRun_) refuseToOverwrite();

    RunHeader plan =
        makePlan(continuing ? std::optional(loadRun(out_, findWorkload).header) : std::nullopt);
    const gpu::DeviceInfo device = device_.choose(&plan.scenario);
    if (!device_.profile.empty()) plan.profile = device_.profileFor(device);
    if (dryRun_) return listCases(startRun({}, plan), device);

    bench::describeMachine(device_.options, plan);
    plan.commandLine = commandLine;
    noteInputs(plan);
    const Path folder = out_.empty() ? newResultsFolder(plan.scenario.name) : Path(out_);
    const FolderLock lock(folder);
    refuseToOverwrite();
    Ledger files = filesOfRun(folder);
    if (force_) refuseToRemoveInputs(plan, files);
    if (force_) removeRun(files);
    Run run = continuing ? resumed(folder, plan) : startRun(folder, plan);
    const WriteWatch recording = beginRun(files);
    writeHeader(run);
    device_.shaders.keepCopiesIn(folder);
    measure(run, device);
    printResults(run);
    warnOfEach(warningsOn(run));
    return outcomeOf(run);
  }

 private:
  void refuseToOverwrite() const {
    if (out_.empty()) return;
    const Ledger files = filesOfRun(out_);
    if (force_ || (resume_ && holdsRun(out_))) return refuseForeignFiles(files);
    refuseToOverwriteRun(files, "give --resume to finish it, or --force to replace it");
  }

  // An earlier run's outputs are a natural thing to expect of a later one, and its copy of a shader
  // is a natural thing to edit.
  void refuseToRemoveInputs(const RunHeader& plan, const Ledger& files) const {
    std::vector<Path> inputs = device_.shaders.filesRead();
    for (const auto& [file, hash] : plan.inputHashes) inputs.push_back(plan.scenario.folder / file);
    std::set<Path> doomed;
    std::error_code absent;
    for (const Path& file : files.files())
      doomed.insert(std::filesystem::weakly_canonical(file, absent));
    for (const Path& input : inputs) {
      if (doomed.contains(std::filesystem::weakly_canonical(input, absent)))
        throw InputError(
            "--force would remove {}, which the scenario reads; copy it elsewhere, or choose "
            "another --out",
            input.string());
    }
  }

  // What to run. A resumed run keeps whatever the command line does not state.
  RunHeader makePlan(const std::optional<RunHeader>& stored) {
    RunHeader plan;
    if (stored) plan.profile = stored->profile;
    if (stored && scenario_.source.empty()) {
      plan = *stored;
      device_.shaders.takeCopiesOf(out_);
      plan.scenario = overridden(writeScenario(stored->scenario), headerPath(out_), findWorkload,
                                 scenario_.overrides());
      if (stored->inputFolder) plan.scenario.folder = *stored->inputFolder;
    } else {
      if (scenario_.source.empty()) chooseDefaultScenario();
      plan.scenario = scenario_.load();
      warnOfEach(warningsOn(plan.scenario));
    }
    extras_.applyTo(plan.scenario.measure);
    for (const auto& [name, value] : extras_.labels()) plan.labels[name] = value;
    if (!scenario_.filter.empty()) plan.filter = scenario_.filter;
    if (!shard_.empty()) plan.shard = parseShard(shard_);
    plan.caseNames.clear();
    const std::vector<Case> cases = filterCases(expandCases(plan.scenario), plan.filter);
    for (const Case& subject :
         shardCases(cases, plan.shard.value_or(Shard{}), *plan.scenario.workload))
      plan.caseNames.push_back(subject.name);
    for (const std::string& name : retimed_) {
      if (std::ranges::count(plan.caseNames, name) == 0)
        throw InputError("--retime {}: the run has no such case{}", name,
                         suggestion(name, plan.caseNames));
    }
    return plan;
  }

  static void noteInputs(RunHeader& plan) {
    const Scenario& scenario = plan.scenario;
    plan.inputHashes.clear();
    for (const std::string& file : workloadOf(scenario).inputFilesOf(scenario))
      plan.inputHashes[file] = hashText(readFile(scenario.folder / file));
    if (!plan.inputHashes.empty() || workloadOf(scenario).runsPrograms)
      plan.inputFolder = validUtf8((std::filesystem::current_path() / scenario.folder).string());
  }

  void chooseDefaultScenario() {
    const bool software = device_.choose().isSoftware();
    scenario_.source = software ? "quick" : "article";
    warn(fmt::format("no scenario given: running `{}`, the default on a {}", scenario_.source,
                     software ? "software device" : "GPU"));
  }

  Run resumed(const Path& folder, const RunHeader& plan) const {
    Run run = loadRun(folder, findWorkload);
    std::vector<std::string> changes = incompatibilities(run.header, plan);
    if (run.header.caseNames != plan.caseNames)
      changes.emplace_back("the choice of cases (--filter, --shard or --grid)");
    if (!changes.empty()) {
      throw InputError("cannot resume {}, because these differ from when it began: {}",
                       folder.string(), join(changes, "; "));
    }
    if (run.header.device.uuid != plan.device.uuid)
      warn("resuming on another card of the same model: " + plan.device.uuid);
    for (const auto& [name, value] : plan.labels) run.header.labels[name] = value;
    run.header.scenario.folder = plan.scenario.folder;
    run.header.inputFolder = plan.inputFolder;
    MeasureSettings& measure = run.header.scenario.measure;
    const MeasureSettings& wanted = plan.scenario.measure;
    // Only the command line lowers the target, and not below what every case has.
    const bool stated = scenario_.rounds || scenario_.source.empty();
    measure.rounds = std::max(wanted.rounds, stated ? wholeRoundsOf(run) : measure.rounds);
    if (wanted.until) measure.until = wanted.until;
    if (wanted.maxRounds) measure.maxRounds = wanted.maxRounds;
    return run;
  }

  static int wholeRoundsOf(const Run& run) {
    std::optional<int> fewest;
    for (const CaseRecord& record : run.cases) {
      if (record.capture && record.capture->status != Status::ok) continue;
      fewest = std::min(fewest.value_or(maxRounds), static_cast<int>(record.rounds.size()));
    }
    return std::min(fewest.value_or(maxRounds), run.header.scenario.measure.rounds);
  }

  void measure(Run& run, const gpu::DeviceInfo& device) const {
    warn(fmt::format("{} on {}, into {}", counted(run.cases.size(), "case"), device.name,
                     run.folder.string()));
    try {
      ConsoleProgress progress;
      bench::completeRun(run, device_.options, device, progress, retimed_);
      writeReports(run);
    } catch (const Error&) {
      warn(fmt::format("what was measured is kept; to go on, add --resume --out {}",
                       run.folder.string()));
      throw;
    }
  }

  void printResults(const Run& run) const {
    if (json_)
      return print(indented(
          JsonObject{{"folder", run.folder.string()}, {"cases", summaryTable(run).records()}}));
    for (const auto describe : {describeChecks, describeWrongCases, describeRun}) {
      for (const std::string& line : describe(run)) printLine(line);
    }
    print(asText({casesSection(run)}) + asText(passSections(run)) + asText(findingSections(run)));
    printLine(fmt::format("\nReport: {}", (run.folder / "report.html").string()));
  }

  ExitCode listCases(const Run& run, const gpu::DeviceInfo& device) const {
    Table table{{"case", "memory_mib", "with_harness_mib", "status", "reason", "most_memory_mib"}};
    const shader::Library shaders(device_.options.shaders);
    for (const CaseRecord& record : run.cases) {
      const Fit fit = fitOf(record.subject, run.header.scenario, device, shaders);
      table.rows.push_back(
          {record.subject.name, std::ceil(toMib(fit.engineBytes)),
           std::ceil(toMib(fit.deviceBytes)), fit.whyNot ? "skipped" : "fits", fit.whyNot,
           fit.mostEngineBytes ? std::optional(std::ceil(toMib(*fit.mostEngineBytes)))
                               : std::nullopt});
    }
    if (json_) {
      print(indented(JsonObject{{"cases", table.records()}}));
    } else {
      table.dropEmptyColumns();
      print(fmt::format("{}{} on {}\n", table.text(), counted(run.cases.size(), "case"),
                        device.name));
    }
    return success;
  }

  ScenarioFlags scenario_;
  RunFlags extras_;
  DeviceFlags device_;
  std::string out_;
  std::string shard_;
  std::vector<std::string> retimed_;
  bool dryRun_ = false;
  bool resume_ = false;
  bool force_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> makeRun() {
  return std::make_unique<RunCommand>();
}

}  // namespace pyro::cli
