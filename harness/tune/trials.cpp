#include "tune/trials.hpp"

#include "bench/capture.hpp"
#include "bench/expected_frame.hpp"
#include "bench/timing.hpp"
#include "record/statistics.hpp"
#include "scenario/codecs.hpp"
#include "scenario/document.hpp"

namespace pyro::tune {
namespace {

using namespace codec;

// Times candidates for the kernels of one case, against what its default tuning computes.
class KernelBench {
 public:
  KernelBench(bench::Workbench& workbench, const Case& subject)
      : device_(workbench.device()),
        name_(subject.name),
        state_(workbench.commonState(subject)),
        simulation_(workbench.simulation(subject)) {
    firstFrame();
    expected_.emplace(*simulation_, gpu::Placement::device);
  }

  const std::string& name() const { return name_; }

  TrialResult measure(const Trial& trial) {
    simulation_->world().launch.retune(bench::tuningsOf(trial.choices));
    firstFrame();
    // Another shape may order the arithmetic differently, which flips the limiter in a few cells.
    const double bound = simulation_->world().setup.settings.halfFields() ? 1e-3 : 1e-4;
    if (const auto fault = expected_.value().faultOf(*simulation_, {bound, 60}, "the default's"))
      return {Outcome::wrong, *fault};

    constexpr size_t frames = 9;
    constexpr size_t framesBeforeDropping = 2;
    double& best = bestMs_.try_emplace(trial.kernel, unbounded).first->second;
    std::vector<double> times;
    device_.wake();
    while (times.size() < frames) {
      double& ms = times.emplace_back();
      for (const gpu::Span& span : simulation_->timedFrame(gpu::Granularity::kernels).spans) {
        if (span.kernel == trial.kernel) ms += span.ms;
      }
      if (times.size() == framesBeforeDropping && std::ranges::min(times) > 1.3 * best &&
          trial.phase.starts_with("search")) {
        return {Outcome::dropped, "", std::ranges::min(times)};
      }
    }
    best = std::min(best, median(times));
    return {Outcome::ok, "", median(times)};
  }

 private:
  // With every scratch array cleared, so that no earlier result can stand in for a missing one.
  void firstFrame() {
    const sim::World& world = simulation_->world();
    gpu::Stream& stream = simulation_->stream();
    for (const gpu::Image& image :
         {world.velocity.next, world.scalars.next, world.predictedVelocity, world.predictedScalars,
          world.burn, world.shadow.now, world.shadow.next}) {
      if (image.resource) stream.clear(image);
    }
    stream.clear(world.frame);
    world.solver.rhs().clear(stream);
    simulation_->restore(state_);
    simulation_->frame();
  }

  gpu::Device& device_;
  std::string name_;
  const sim::Snapshot& state_;
  std::unique_ptr<sim::Simulation> simulation_;
  std::optional<bench::ExpectedFrame> expected_;
  std::map<std::string, double> bestMs_;
};

class TrialRunner {
 public:
  TrialRunner(gpu::Device& device, Scenario scenario)
      : scenario_(std::move(scenario)),
        cases_(expandCases(scenario_)),
        workbench_(device, scenario_.measure),
        judge_(workbench_, scenario_.capture),
        checker_(workbench_) {}

  TrialResult run(const Trial& trial) {
    Case subject = *std::ranges::find(cases_, trial.caseName, &Case::name);
    const Grid ownGrid = std::exchange(subject.setup.grid, trial.grid);
    subject.setup.render = trial.render.value_or(subject.setup.render);
    subject.setup.settings = trial.settings;
    subject.stateKey += gridName(trial.grid);
    if (kernelBench_ && (trial.kind != TrialKind::kernel || kernelBench_->name() != subject.name))
      kernelBench_.reset();
    if (const auto whyNot = bench::fitOf(subject.setup, workbench_.device().info()).whyNot)
      return {Outcome::skipped, *whyNot};

    if (trial.kind == TrialKind::kernel) {
      if (!kernelBench_) kernelBench_.emplace(workbench_, subject);
      return kernelBench_->measure(trial);
    }
    workbench_.setProfile(Profile{.kernels = trial.choices});
    TrialResult result =
        trial.kind == TrialKind::frame ? TrialResult{} : assess(subject, trial.kind, ownGrid);
    if (result.outcome == Outcome::ok && trial.kind != TrialKind::fullRun) {
      result.ms = median(workbench_.time(subject, 0).times(Timer::frame));
    }
    workbench_.setProfile(std::nullopt);
    return result;
  }

 private:
  TrialResult assess(const Case& subject, TrialKind kind, Grid referenceGrid) {
    Capture capture;
    // The last trial's common state may belong to another grid, and leave this one no room.
    workbench_.makeRoomFor(subject.setup);
    const bench::Film film =
        kind == TrialKind::accuracy
            ? bench::Film()
            : bench::runFromStart(workbench_, subject, scenario_.capture, capture);
    if (kind == TrialKind::look && !film.empty())
      capture.look.error = judge_.errorAt(referenceGrid, subject, film);
    if (capture.status == Status::ok) workbench_.assess(subject, capture);
    if (capture.status == Status::ok && kind == TrialKind::fullRun)
      checker_.check(subject, capture);
    if (capture.check == CheckVerdict::fail) return {Outcome::wrong, capture.checkFault};
    TrialResult result{.outcome = capture.status == Status::ok ? Outcome::ok : Outcome::diverged,
                       .reason = capture.reason,
                       .projectionError = capture.accuracy.projectionError,
                       .fieldError = capture.accuracy.fieldError,
                       .lookError = capture.look.error};
    if (!capture.totals.empty())
      result.peakSpeed = std::ranges::max(capture.totals, {}, &Totals::peakSpeed).peakSpeed;
    return result;
  }

  Scenario scenario_;
  std::vector<Case> cases_;
  bench::Workbench workbench_;
  bench::LookJudge judge_;
  bench::CaseChecker checker_;
  std::optional<KernelBench> kernelBench_;
};

}  // namespace

const Codec<Trial>& trialCodec() {
  static const Codec<Trial> trial = record<Trial>({
      key("kind", &Trial::kind, choice<TrialKind>()),
      key("phase", &Trial::phase, text()),
      key("case", &Trial::caseName, text()),
      key("grid", &Trial::grid, gridCodec()),
      key("settings", &Trial::settings, settingsCodec()),
      key("kernel", &Trial::kernel, text()),
      key("choices", &Trial::choices, list(kernelChoiceCodec())),
      key("render", &Trial::render, optional(renderCodec())),
  });
  return trial;
}

const Codec<TrialResult>& resultCodec() {
  static const Codec<TrialResult> result = record<TrialResult>({
      required(key("outcome", &TrialResult::outcome, choice<Outcome>())),
      key("reason", &TrialResult::reason, text()),
      key("ms", &TrialResult::ms, optional(number(0))),
      key("projection_error", &TrialResult::projectionError, optional(number())),
      key("field_error", &TrialResult::fieldError, optional(number())),
      key("peak_speed", &TrialResult::peakSpeed, optional(number())),
      key("look_error", &TrialResult::lookError, optional(number())),
  });
  return result;
}

bench::ItemHandler makeTrialHandler(gpu::Device& device, const Json& job) {
  const auto runner = std::make_shared<TrialRunner>(device, readScenario(Node(job, "job")));
  return [runner](const Json& item, const bench::SendNote& /*send*/) {
    return resultCodec().write(runner->run(trialCodec().decode(Node(item, "trial"))));
  };
}

}  // namespace pyro::tune
