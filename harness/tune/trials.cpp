#include "tune/trials.hpp"

#include "bench/timing.hpp"
#include "record/figures.hpp"
#include "scenario/codecs.hpp"
#include "scenario/document.hpp"

namespace pyro::tune {
namespace {

using namespace codec;

// Times candidates for the kernels of one case, against what its default tuning computes.
class KernelBench {
 public:
  KernelBench(gpu::Device& device, FrameSession& session, const Case& subject)
      : device_(device), name_(subject.name), built_(session.build(subject)) {
    firstFrame();
    instance_->keepResults();
  }

  const std::string& name() const { return name_; }

  // Each trial's frame is recorded, and none of its commands runs.
  void compileAhead(const std::vector<Trial>& trials) {
    std::vector<frame::Command> commands;
    for (const Trial& trial : trials) {
      const auto keepOwn = [&](const frame::Command& command) {
        const auto* dispatch = std::get_if<frame::Dispatch>(&command.operation);
        if (dispatch && isOwn(dispatch->name, trial)) commands.push_back(command);
        return false;
      };
      instance_->retune(tuningsOf(trial.choices));
      instance_->restore();
      device_.stream().watched(keepOwn, [&] { instance_->recordFrame(); });
    }
    device_.stream().compileAhead(commands);
  }

  TrialResult measure(const Trial& trial) {
    instance_->retune(tuningsOf(trial.choices));
    firstFrame();
    if (const auto fault = instance_->differenceFromKept()) return {Outcome::wrong, *fault};

    // Only a finalist can win, so only those are worth a second pipeline.
    if (!trial.mayDrop) {
      if (const auto fault =
              trace::describeFaults(trace::findFaults(device_, instance_->frameToTrace())))
        return {Outcome::wrong, *fault};
    }

    constexpr size_t frames = 9;
    constexpr size_t framesBeforeDropping = 2;
    double& best = bestMs_.try_emplace(trial.kernel, unbounded).first->second;
    const double hopeless = std::min(hopelessRatio * best, trial.dropAboveMs.value_or(unbounded));
    std::vector<double> times;
    std::map<std::string, std::array<double, frames>> ofKernels;
    device_.wake();
    while (times.size() < frames) {
      double& ms = times.emplace_back();
      for (const gpu::Span& span :
           bench::timeFrame(device_, *instance_, gpu::Granularity::kernels).spans) {
        ofKernels[span.kernel][times.size() - 1] += span.ms;
        if (isOwn(span.kernel, trial)) ms += span.ms;
      }
      if (times.size() == framesBeforeDropping && std::ranges::min(times) > hopeless &&
          trial.mayDrop)
        return {Outcome::dropped, "", std::ranges::min(times)};
    }
    best = std::min(best, median(times));
    TrialResult result{Outcome::ok, "", median(times)};
    for (const auto& [kernel, all] : ofKernels)
      result.kernelsMs[kernel] = median({all.begin(), all.end()});
    return result;
  }

 private:
  static bool isOwn(const std::string& kernel, const Trial& trial) {
    return std::ranges::count(trial.choices, kernel, &KernelChoice::kernel) > 0;
  }

  void firstFrame() {
    instance_->clearScratch();
    instance_->restore();
    instance_->recordFrame();
  }

  gpu::Device& device_;
  std::string name_;
  std::unique_ptr<Instance> built_;
  TunableInstance* instance_ = &dynamic_cast<TunableInstance&>(*built_);
  std::map<std::string, double> bestMs_;
};

class TrialWorker {
 public:
  TrialWorker(gpu::Device& device, Scenario scenario)
      : device_(device), scenario_(std::move(scenario)) {}

  Json take(const Json& item) {
    const Node node(item, "trial");
    const Trial trial = trialCodec().decode(node);
    const std::vector<Trial> ahead =
        node.has("ahead") ? list(trialCodec()).decode(node.member("ahead")) : std::vector<Trial>();
    if (!ahead.empty() && trial.kind != TrialKind::kernel) session_->compileAhead(cases_);
    return resultCodec_.write(run(trial, ahead));
  }

 private:
  TrialResult run(const Trial& trial, const std::vector<Trial>& ahead) {
    const Case& own = *std::ranges::find(cases_, trial.caseName, &Case::name);
    const Case subject = trial.applyTo(own);
    if (kernelBench_ && (trial.kind != TrialKind::kernel || kernelBench_->name() != subject.name))
      kernelBench_.reset();
    if (const auto whyNot = fitOf(subject, scenario_, device_.info(), device_.shaders()).whyNot)
      return {Outcome::skipped, *whyNot};
    if (trial.kind == TrialKind::kernel) {
      if (!kernelBench_)
        kernelBench_.emplace(device_, dynamic_cast<FrameSession&>(*session_), subject);
      kernelBench_->compileAhead(ahead);
      return kernelBench_->measure(trial);
    }
    if (const auto ms = trial.dropAboveMs ? glanceAt(subject) : std::nullopt;
        ms > trial.dropAboveMs)
      return {Outcome::dropped, "", ms};
    offerProfile(*session_, Profile{.kernels = trial.choices});
    TrialResult result =
        trial.kind == TrialKind::frame ? TrialResult{} : assess(subject, trial.kind, own.grid);
    if (result.outcome == Outcome::ok && trial.kind != TrialKind::fullRun)
      result.ms = median(timer_.time(*session_, subject, 0).times(frameTimer));
    offerProfile(*session_, std::nullopt);
    // A program's shaders are not instrumented, so its check has no further part.
    result.isFullyChecked = scenario_.workload->runsPrograms;
    if (!setsRecord(trial, result)) return result;
    // A fault is often what makes a variant fast, and the search must not be led by such a one.
    TrialResult checked = assess(subject, TrialKind::fullRun, own.grid);
    if (checked.outcome != Outcome::ok) return checked;
    result.isFullyChecked = true;
    recordMs_ = result.ms.value_or(recordMs_);
    return result;
  }

  // Whether a variant of the user's shaders is faster than all those that are known to be right.
  bool setsRecord(const Trial& trial, const TrialResult& result) const {
    const double known = std::min(recordMs_, trial.dropAboveMs.value_or(unbounded) / hopelessRatio);
    return trial.kind == TrialKind::accuracy &&
           dynamic_cast<const CompiledByVariant*>(scenario_.workload.get()) &&
           result.outcome == Outcome::ok && result.ms < known;
  }

  // The fastest of three frames. Nothing for a program, whose every run costs as much as a trial.
  std::optional<double> glanceAt(const Case& subject) {
    auto* frames = dynamic_cast<FrameSession*>(session_.get());
    if (!frames) return std::nullopt;
    const std::unique_ptr<Instance> instance = frames->build(subject);
    device_.wake();
    double fastest = unbounded;
    for (int frame = 0; frame < 3; ++frame)
      fastest = std::min(
          fastest,
          gpu::totalMs(bench::timeFrame(device_, *instance, gpu::Granularity::stages).spans));
    return fastest;
  }

  TrialResult assess(const Case& subject, TrialKind kind, Grid referenceGrid) {
    const bool judgesFrames = kind == TrialKind::pictures;
    const Capture capture = session_->assess(
        subject, {judgesFrames || kind == TrialKind::fullRun, kind == TrialKind::fullRun,
                  judgesFrames ? std::optional(referenceGrid) : std::nullopt});
    if (capture.check == CheckVerdict::fail)
      return {Outcome::wrong, capture.checkFault, {}, {}, capture.outputs};
    TrialResult result{capture.status == Status::ok ? Outcome::ok : Outcome::diverged,
                       capture.reason,
                       {},
                       {},
                       capture.outputs};
    if (capture.check == CheckVerdict::unchecked) result.outcome = Outcome::unchecked;
    for (const std::string& column : scenario_.workload->trialColumns) {
      if (const auto value = figureOf(capture, *scenario_.workload, column))
        result.figures[column] = *value;
    }
    return result;
  }

  gpu::Device& device_;
  Scenario scenario_;
  std::vector<Case> cases_ = expandCases(scenario_);
  std::unique_ptr<Session> session_ = workloadOf(scenario_).open(device_, scenario_);
  bench::RoundTimer timer_{device_, scenario_};
  std::optional<KernelBench> kernelBench_;
  double recordMs_ = unbounded;
  Codec<TrialResult> resultCodec_ = resultCodec(*scenario_.workload);
};

}  // namespace

Case Trial::applyTo(Case subject) const {
  subject.grid = grid;
  subject.stateKey += gridName(grid);
  subject.settings = settings;
  if (!sections.is_null()) subject.sections.update(sections);
  return subject;
}

double TrialResult::frameMs() const {
  double sum = 0;
  for (const auto& [kernel, each] : kernelsMs) sum += each;
  return sum;
}

const Codec<Trial>& trialCodec() {
  static const Codec<Trial> trial = record<Trial>({
      key("kind", &Trial::kind, choice<TrialKind>()),
      key("phase", &Trial::phase, text()),
      key("case", &Trial::caseName, text()),
      key("grid", &Trial::grid, vectorOf<Grid>(integer())),
      key("settings", &Trial::settings, anything()),
      key("kernel", &Trial::kernel, text()),
      key("choices", &Trial::choices, list(kernelChoiceCodec())),
      key("sections", &Trial::sections, anything()),
      key("may_drop", &Trial::mayDrop, flag()),
      key("drop_above_ms", &Trial::dropAboveMs, optional(number(0))),
  });
  return trial;
}

Codec<TrialResult> resultCodec(const WorkloadInfo& workload) {
  using Times = std::map<std::string, double>;
  const Codec<Times> timesByName{
      [](const Node& node, Times& times) {
        for (const auto& [name, ms] : named(number(0), anyLength).decode(node)) times[name] = ms;
      },
      [](const Times& times) { return Json(times); }};
  std::vector<Key<TrialResult>> keys{
      required(key("outcome", &TrialResult::outcome, choice<Outcome>())),
      key("reason", &TrialResult::reason, text()),
      key("ms", &TrialResult::ms, optional(number(0))),
      key("outputs", &TrialResult::outputs, list(outputRecordCodec())),
      key("fully_checked", &TrialResult::isFullyChecked, flag()),
      key("kernels_ms", &TrialResult::kernelsMs, timesByName),
  };
  for (const std::string& column : workload.trialColumns) {
    if (!findNamed(keys, column))
      keys.push_back(entryKey(column, &TrialResult::figures, column, number()));
  }
  return record(keys);
}

bench::ItemHandler makeTrialHandler(gpu::Device& device, const Json& job,
                                    const FindWorkload& find) {
  const auto worker =
      std::make_shared<TrialWorker>(device, scenarioWithFolderCodec(find).decode(Node(job, "job")));
  return [worker](const Json& item, const bench::SendNote& /*send*/) { return worker->take(item); };
}

}  // namespace pyro::tune
