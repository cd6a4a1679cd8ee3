#include "cli/run_job.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "bench/runner.hpp"
#include "cli/console.hpp"
#include "cli/workloads.hpp"
#include "explain/explainer.hpp"
#include "record/compatibility.hpp"
#include "record/folder.hpp"
#include "report/exports.hpp"
#include "shader/library.hpp"
#include "workload/abilities.hpp"

namespace pyro::cli {
namespace {

int wholeRoundsOf(const Run& run) {
  int fewest = run.header.scenario.measure.rounds;
  for (const CaseRecord& record : run.cases) {
    if (!record.capture || record.capture->status == Status::ok)
      fewest = std::min(fewest, static_cast<int>(record.rounds.size()));
  }
  return fewest;
}

std::optional<Scenario> filteredPartOf(const RunHeader& plan) {
  if (plan.filter.empty() || !dynamic_cast<const CompiledByVariant*>(plan.scenario.workload.get()))
    return std::nullopt;
  const std::vector<Case> cases = expandCases(plan.scenario);
  std::set<std::string> needed;
  for (const Case& subject : filterCases(cases, plan.filter))
    needed.insert({subject.variant, findNamed(cases, subject.baseline)->variant});
  Scenario part = plan.scenario;
  std::erase_if(part.variants, [&](const Variant& each) { return !needed.contains(each.name); });
  return part;
}

}  // namespace

Machine::Machine(const DeviceFlags& flags, std::vector<std::string> commandLine)
    : device(flags.findDevice()), description(bench::describeMachine(flags.options)) {
  description.commandLine = std::move(commandLine);
}

std::vector<std::string> chooseCases(const RunHeader& plan) {
  const std::vector<Case> cases = filterCases(expandCases(plan.scenario), plan.filter);
  std::vector<std::string> names;
  for (const Case& subject :
       shardCases(cases, plan.shard.value_or(Shard{}), *plan.scenario.workload))
    names.push_back(subject.name);
  return names;
}

std::optional<Scenario> loadShadersOfPlan(const RunHeader& plan, DeviceFlags& flags) {
  std::optional<Scenario> part = filteredPartOf(plan);
  try {
    if (part) flags.loadShaders(&*part);
  } catch (const InputError&) {
    // What the part lacks, such as a dispatch that writes an expected output, the whole may have.
    part.reset();
  }
  if (!part) flags.loadShaders(&plan.scenario);
  return part;
}

RunJob::RunJob(RunHeader plan, DeviceFlags flags)
    : flags_(std::move(flags)),
      run_(startRun({}, std::move(plan))),
      part_(loadShadersOfPlan(run_.header, flags_)) {}

std::vector<Path> RunJob::filesRead() const {
  std::vector<Path> files = flags_.shaders.filesRead();
  for (const std::string& file : workloadOf(scenario()).inputFilesOf(scenario()))
    files.push_back(scenario().folder / file);
  return files;
}

void RunJob::prepare(const Machine& machine) {
  device_ = machine.device;
  if (part_ && dynamic_cast<const CompiledByVariant&>(*scenario().workload)
                   .needsOtherVariants(*part_, device_, shader::Library(flags_.options.shaders)))
    flags_.loadShaders(&scenario());
  const RunHeader plan = std::exchange(run_.header, machine.description);
  RunHeader& header = run_.header;
  header.id = newRunId();
  header.scenario = plan.scenario;
  header.filter = plan.filter;
  header.shard = plan.shard;
  header.caseNames = plan.caseNames;
  header.labels = plan.labels;
  header.profile = flags_.profile.empty() ? plan.profile : flags_.profileFor(device_);

  const shader::Library shaders(flags_.options.shaders);
  header.shaderHash = shaders.hash();
  header.kernelHashes = shaders.kernelHashes();
  header.formHashes = shaders.formHashes();
  header.compilers.assign(shaders.compilers().begin(), shaders.compilers().end());
  const Workload& workload = workloadOf(scenario());
  for (const std::string& file : workload.inputFilesOf(scenario()))
    header.inputHashes[file] = hashOfFile(scenario().folder / file);
  if (!header.inputHashes.empty() || workload.runsPrograms)
    header.inputFolder = validUtf8((std::filesystem::current_path() / scenario().folder).string());
}

void RunJob::continueFrom(const Path& folder, bool roundsAreStated) {
  const RunHeader plan = std::exchange(run_, loadRun(folder, findWorkload)).header;
  RunHeader& header = run_.header;
  std::vector<std::string> changes = incompatibilities(header, plan);
  if (header.caseNames != plan.caseNames)
    changes.emplace_back("the choice of cases (--filter, --shard or --grid)");
  if (!changes.empty()) {
    throw InputError("cannot resume {}, because these differ from when it began: {}",
                     folder.string(), join(changes, "; "));
  }
  if (header.device.uuid != plan.device.uuid)
    warn("resuming on another card of the same model: " + plan.device.uuid);
  for (const auto& [name, value] : plan.labels) header.labels[name] = value;
  header.scenario.folder = plan.scenario.folder;
  header.inputFolder = plan.inputFolder;
  MeasureSettings& measure = header.scenario.measure;
  const MeasureSettings& wanted = plan.scenario.measure;
  measure.rounds = std::max(wanted.rounds, roundsAreStated ? wholeRoundsOf(run_) : measure.rounds);
  if (wanted.until) measure.until = wanted.until;
  if (wanted.maxRounds) measure.maxRounds = wanted.maxRounds;
}

void RunJob::begin(const Path& folder) {
  run_.folder = folder;
  Ledger files = filesOfRun(folder);
  const WriteWatch recording = beginRun(files);
  writeHeader(run_);
  flags_.shaders.keepCopiesIn(folder);
}

void RunJob::planRounds(const MeasureSettings& measure) {
  MeasureSettings& own = run_.header.scenario.measure;
  own.rounds = measure.rounds;
  own.until = measure.until;
  own.maxRounds = measure.maxRounds;
  writeHeader(run_);
}

void RunJob::measure(Progress& progress, const std::vector<std::string>& retimed) {
  bench::completeRun(run_, flags_.options, device_, progress, retimed);
  explain::measureClaimedBounds(run_, flags_.options, device_, progress);
}

void RunJob::report() const {
  Ledger files = filesOfRun(run_.folder);
  const WriteWatch recording = files.record();
  writeReports(run_);
}

}  // namespace pyro::cli
