#include "explosion/cases/case_builder.hpp"

#include <fmt/core.h>

#include "explosion/cases/field_files.hpp"
#include "explosion/cases/metrics.hpp"

namespace pyro::explosion {
namespace {

std::string whyNoReference(const Settings& settings, const StatePlan& plan) {
  if (plan.hasRoomForReference()) return "the FP32 reference of its scheme does not fit the device";
  return settings.storesApart()
             ? "the dense reference does not fit the device, so the common "
               "state was made in the case's own storage"
             : "FP32 does not fit the device, so the common state was made in FP16";
}

}  // namespace

CaseBuilder::Shared::Shared(gpu::Device& device, const CaseSetup& subject, int step)
    : key(subject.stateKey),
      plan(planState(subject.setup, device.info())),
      arena(device, plan.state.placement),
      state(arena, subject.setup.with(plan.settings)) {
  Simulation maker(device, subject.setup.with(plan.settings), Output::none, {},
                   shader::Origin::embedded);
  maker.stepTo(step);
  state.save(maker.world());
}

CaseBuilder::CaseBuilder(gpu::Device& device, MeasureSettings measure,
                         std::optional<Profile> profile)
    : device_(device), measure_(measure), profile_(std::move(profile)) {}

void CaseBuilder::dropUnsuitableState(const CaseSetup& subject) {
  if (shared_ && (shared_->key != subject.stateKey ||
                  !shared_->plan.isLike(planState(subject.setup, device_.info())))) {
    shared_.reset();
  }
}

std::optional<std::string> CaseBuilder::whyBusy(const CaseSetup& subject) {
  dropUnsuitableState(subject);
  const Fit fit = fitOf(subject.setup, device_.info());
  return whyMemoryIsHeld(fit.deviceBytes, shared_ ? 0 : fit.hostBytes, device_);
}

bool CaseBuilder::makeRoomFor(const Setup& setup) {
  const gpu::Footprint needed = Simulation::footprint(setup, Output::frame);
  const uint64_t room = device_.memoryBudget() / 100 * 95;
  if (exceededLimit(needed, device_.info()) || needed.bytes > room) return false;
  if (shared_ && onDevice(needed, shared_->plan).bytes > room) shared_.reset();
  return true;
}

const Snapshot& CaseBuilder::commonState(const CaseSetup& subject) {
  dropUnsuitableState(subject);
  if (!shared_) shared_.emplace(device_, subject, measure_.startStep);
  return shared_->state;
}

ReferenceStep* CaseBuilder::referenceStep(const CaseSetup& subject) {
  const Snapshot& state = commonState(subject);
  if (shared_->referenceStep && !shared_->referenceStep->isFor(subject.setup.settings))
    shared_->referenceStep.reset();
  if (!planState(subject.setup, device_.info()).referenceMaker) return nullptr;
  Setup setup = subject.setup;
  setup.render = subject.scenarioRender;
  if (!shared_->referenceStep)
    shared_->referenceStep.emplace(device_, setup, state, shared_->plan.reference.placement);
  return &*shared_->referenceStep;
}

std::unique_ptr<Simulation> CaseBuilder::simulation(const CaseSetup& subject, Output output) {
  return std::make_unique<Simulation>(device_, subject.setup, output, tunings(subject.setup));
}

void CaseBuilder::assess(const CaseSetup& subject, Capture& capture,
                         const std::optional<Path>& solveFolder) {
  const ReferenceStep* reference = referenceStep(subject);
  const auto variant = simulation(subject);
  World& world = variant->world();
  capture.metrics["active_share"] = variant->rehearse(commonState(subject), measure_.steps);
  capture.memoryMib = std::max(capture.memoryMib.value_or(0), toMib(variant->peakBytes()));
  commonState(subject).restore(variant->world());
  variant->frame();

  gpu::Arena arena(device_);
  if (const auto fault = Meter(arena, subject.setup.grid).totals(world).fault) {
    capture.status = Status::diverged;
    capture.reason =
        fmt::format("{} by step {}, from the common state", *fault, world.wholeSteps());
    return;
  }
  capture.iterationsUsed = world.lastSolve.iterations;
  capture.stop = world.lastSolve.stop;
  if (solveFolder) writeSolve(*solveFolder, world);
  const gpu::Limits& limits = device_.info().limits;
  const auto hasRoomNow = [&] {
    const gpu::Footprint exact = ExactProjection::footprint(subject.setup, limits);
    return !exceededLimit(exact, device_.info()) && exact.bytes <= device_.freeMemory();
  };
  std::optional<ExactProjection> projection;
  if (shared_->plan.hasRoomForReference() || hasRoomNow())
    projection.emplace(arena, subject.setup, limits);
  if (!reference) {
    capture.reason = fmt::format(
        "{}; of the errors there are only residual, {}divergence, reference_error and "
        "dropped_share",
        whyNoReference(subject.setup.settings, shared_->plan),
        projection ? "projection_error, " : "");
  }
  measureCase({world, variant->picture(), world.solver.norms(world.launch), reference,
               projection ? &*projection : nullptr},
              capture.metrics);
}

}  // namespace pyro::explosion
