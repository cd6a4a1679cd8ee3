#include "bench/workbench.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "bench/disturbance.hpp"
#include "bench/field_files.hpp"
#include "bench/timing.hpp"
#include "sim/passes/common.hpp"

namespace pyro::bench {
namespace {

constexpr int retriesAfterDisturbance = 2;
// After this many cases in a row whose retries did not help, the disturbance is taken to stay.
constexpr int lastingDisturbanceLimit = 2;

}  // namespace

gpu::Tunings tuningsOf(const std::vector<KernelChoice>& choices) {
  gpu::Tunings tunings;
  for (const KernelChoice& choice : choices)
    tunings[choice.kernel] = {choice.group, choice.cells, choice.path};
  return tunings;
}

gpu::Tunings tuningsFor(const std::optional<Profile>& profile, const Setup& setup) {
  return profile ? tuningsOf(profile->choicesFor(setup.settings.precision, setup.grid))
                 : gpu::Tunings();
}

Workbench::Shared::Shared(gpu::Device& device, const Case& subject, int step)
    : key(subject.stateKey),
      plan(planState(subject.setup, device.info())),
      arena(device, plan.state.placement),
      state(arena, subject.setup.grid, plan.settings) {
  Setup setup = subject.setup;
  setup.settings = plan.settings;
  sim::Simulation maker(device, setup, sim::Output::none, {}, gpu::ShaderSet::embedded);
  maker.stepTo(step);
  maker.save(state);
}

Workbench::Workbench(gpu::Device& device, MeasureSettings measure, std::optional<Profile> profile)
    : device_(device),
      measure_(measure),
      profile_(std::move(profile)),
      sensors_(device.info().uuid) {}

void Workbench::dropUnsuitableState(const Case& subject) {
  if (shared_ && (shared_->key != subject.stateKey ||
                  !shared_->plan.placesLike(planState(subject.setup, device_.info())))) {
    shared_.reset();
  }
}

std::optional<std::string> Workbench::whyBusy(const Case& subject) {
  dropUnsuitableState(subject);
  const Fit fit = fitOf(subject.setup, device_.info());
  if (const uint64_t budget = device_.memoryBudget(); fit.deviceBytes > budget) {
    return fmt::format(
        "needs {:.0f} MiB; other programs hold the memory, and heapBudget is {:.0f} MiB",
        toMib(fit.deviceBytes), toMib(budget));
  }
  if (!shared_ && fit.hostBytes > availableHostMemory()) {
    return fmt::format("needs {:.0f} MiB of host memory, and {:.0f} MiB are free",
                       toMib(fit.hostBytes), toMib(availableHostMemory()));
  }
  return std::nullopt;
}

bool Workbench::makeRoomFor(const Setup& setup) {
  const gpu::Footprint needed = sim::Simulation::footprint(setup, sim::Output::frame);
  const uint64_t room = device_.memoryBudget() / 100 * 95;
  if (exceededLimit(needed, device_.info()) || needed.bytes > room) return false;
  if (shared_ && onDevice(needed, shared_->plan).bytes > room) shared_.reset();
  return true;
}

const sim::Snapshot& Workbench::commonState(const Case& subject) {
  dropUnsuitableState(subject);
  if (!shared_) shared_.emplace(device_, subject, measure_.startStep);
  return shared_->state;
}

Yardstick* Workbench::yardstick(const Case& subject) {
  const sim::Snapshot& state = commonState(subject);
  if (!shared_->plan.hasReference()) return nullptr;
  Setup setup = subject.setup;
  setup.render = subject.scenarioRender;
  if (!shared_->yardstick)
    shared_->yardstick.emplace(device_, setup, state, shared_->plan.reference.placement);
  return &*shared_->yardstick;
}

std::unique_ptr<sim::Simulation> Workbench::simulation(const Case& subject, sim::Output output) {
  return std::make_unique<sim::Simulation>(device_, subject.setup, output, tunings(subject.setup));
}

void Workbench::assess(const Case& subject, Capture& capture,
                       const std::optional<Path>& solveFolder) {
  Yardstick* reference = yardstick(subject);
  const auto variant = simulation(subject);
  sim::World& world = variant->world();
  variant->restore(commonState(subject));
  variant->frame();

  gpu::Arena arena(device_);
  if (const auto fault = sim::Meter(arena, subject.setup.grid).totals(world).fault) {
    capture.status = Status::diverged;
    capture.reason = fmt::format("{} by step {}, from the common state", *fault, world.step);
    return;
  }
  capture.iterationsUsed = world.lastSolve.iterations;
  capture.stop = world.lastSolve.stop;
  const sim::Norms before = world.solver.norms(world.launch);
  capture.accuracy.residual = before.relativeResidual();
  if (solveFolder) writeSolve(*solveFolder, world);
  if (reference) {
    reference->judge(*variant, capture.accuracy);
  } else {
    capture.reason = "FP32 does not fit the device, so the common state was made in FP16";
  }
  sim::recordDivergenceAgain(world);
  const double after = world.solver.norms(world.launch).rhs;
  capture.accuracy.divergence = sim::ratioOfNorms(after * after, before.rhs * before.rhs);
}

Round Workbench::time(const Case& subject, int number) {
  const sim::Snapshot& state = commonState(subject);
  const auto variant = simulation(subject);
  const int allowed = lastingDisturbances_ < lastingDisturbanceLimit ? retriesAfterDisturbance : 0;
  for (int retries = 0;; ++retries) {
    device_.wake();
    const DisturbanceWatch watch(sensors_, device_.info().isSoftware());
    Round round = timeFrames(*variant, state, measure_.steps);
    round.telemetry = watch.finish();
    if (round.disturbed() && retries < allowed) continue;
    lastingDisturbances_ = round.disturbed() ? lastingDisturbances_ + 1 : 0;
    round.number = number;
    round.uuid = device_.info().uuid;
    round.retries = retries;
    if (number != 1) round.timeline.clear();
    return round;
  }
}

}  // namespace pyro::bench
