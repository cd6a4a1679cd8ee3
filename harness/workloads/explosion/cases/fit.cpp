#include "explosion/cases/fit.hpp"

#include <fmt/core.h>

#include <cmath>

#include "explosion/cases/reference_step.hpp"

namespace pyro::explosion {
namespace {

// Moves copies to the host until the simulation has room. The state is read in every round, so it
// is the last to go.
void makeRoom(StatePlan& plan, const gpu::Footprint& simulation, const gpu::DeviceInfo& device) {
  // Some stays free for the driver's padding and for other programs.
  const uint64_t room = device.memory.bytes / 100 * 95;
  for (Copies* copies : {&plan.reference, &plan.state}) {
    if (device.ownMemory && onDevice(simulation, plan).bytes > room)
      copies->placement = gpu::Placement::host;
  }
}

StatePlan planWith(const Settings& settings, bool withReference, Setup setup,
                   const gpu::DeviceInfo& device) {
  StatePlan plan{.settings = settings};
  setup.settings = settings;
  gpu::Arena tally;
  const Snapshot state(tally, setup);
  plan.state.footprint = tally.footprint();
  plan.maker = Simulation::footprint(setup, withReference ? Output::frame : Output::none);
  if (withReference) {
    plan.reference.footprint = plan.state.footprint;
    plan.scratch = ExactProjection::footprint(setup, device.limits);
    // The converged simulation comes after the maker of the state, and may have another layout.
    const gpu::Footprint converged =
        Simulation::footprint(setup.with(convergedSettings(setup)), Output::frame);
    const uint64_t most = std::max(plan.maker.bytes, converged.bytes);
    plan.maker = plan.maker + converged;
    plan.maker.bytes = most;
  }
  makeRoom(plan, plan.maker, device);
  return plan;
}

// Nothing for a dense velocity. A case with a reason has no levels whose memory could be planned.
std::optional<std::string> whyNoLevels(const Setup& setup, const gpu::Limits& limits) {
  if (!setup.settings.isAdaptive()) return std::nullopt;
  if (auto clash = setup.settings.whyUnsupported()) return clash;
  const Grid grid = setup.velocityGrid();
  if (setup.levelShape().count() < 2 || std::max({grid.x, grid.y, grid.z}) <= 4)
    return fmt::format(
        "an adaptive velocity needs even sides of 4 cells or more, and one over that, but it has "
        "{}",
        gridName(grid));
  if (cellCount(grid) >= uint64_t{1} << 32U)
    return "an adaptive velocity must have fewer than 2^32 cells; take a coarser velocity_grid";
  if (limits.storageBuffers < buffersOfLevels)
    return fmt::format(
        "an adaptive velocity needs {} storage buffers in a kernel, and the device has {}",
        buffersOfLevels, limits.storageBuffers);
  return std::nullopt;
}

}  // namespace

gpu::Footprint onDevice(const gpu::Footprint& simulation, const StatePlan& plan) {
  gpu::Footprint all = simulation + plan.scratch + plan.state.footprint + plan.reference.footprint;
  all.bytes -= plan.state.hostBytes() + plan.reference.hostBytes();
  return all;
}

StatePlan planState(const Setup& setup, const gpu::DeviceInfo& device) {
  StatePlan plan = planWith({}, true, setup, device);
  Settings smaller{.precision = device.whyNoFp16.empty() ? Precision::fp16 : Precision::fp32};
  if (setup.settings.storesApart()) smaller.useLayoutOf(setup.settings);
  if (exceededLimit(onDevice(plan.maker, plan), device) && smaller != plan.settings)
    plan = planWith(smaller, false, setup, device);
  makeRoom(plan, Simulation::footprint(setup, Output::frameAndRadiance), device);
  if (!plan.hasRoomForReference()) return plan;

  // The reference of a better scheme has more fields than the maker of the state.
  const gpu::Footprint referenceMaker =
      Simulation::footprint(setup.with(convergedSettings(setup)), Output::frame);
  StatePlan roomier = plan;
  roomier.referenceMaker = referenceMaker;
  makeRoom(roomier, referenceMaker, device);
  return exceededLimit(onDevice(referenceMaker, roomier), device) ? plan : roomier;
}

Fit fitOf(const Setup& setup, const gpu::DeviceInfo& device) {
  if (const auto reason = whyNoLevels(setup, device.limits)) return {.whyNot = reason};
  const StatePlan plan = planState(setup, device);
  const gpu::Footprint own = onDevice(Simulation::footprint(setup, Output::frameAndRadiance), plan);
  const gpu::Footprint maker = onDevice(plan.maker, plan);
  Fit fit{.engineBytes = Simulation::footprint(setup, Output::frame).bytes,
          .deviceBytes = std::max({own.bytes, maker.bytes,
                                   onDevice(plan.referenceMaker.value_or(plan.maker), plan).bytes}),
          .hostBytes = plan.state.hostBytes() + plan.reference.hostBytes(),
          .whyNot = exceededLimit(own, device)};
  if (setup.settings.isSparse() && !setup.settings.poolShare) {
    Setup filled = setup;
    filled.scene.initial.density = 1;
    fit.mostEngineBytes = Simulation::footprint(filled, Output::frame).bytes;
  }
  const bool makerNeedsMore = maker.bytes > own.bytes && own.longestSide <= device.limits.imageSide;
  if (const auto limit = exceededLimit(maker, device); limit && (!fit.whyNot || makerNeedsMore)) {
    fit.whyNot = "its common state " + *limit;
  }
  if (setup.settings.halfFields() && !device.whyNoFp16.empty()) {
    fit.whyNot = "the device has no FP16 storage: " + device.whyNoFp16;
  }
  if (auto lack = whyNotSolvable(setup.settings, setup.velocityGrid(),
                                 !setup.scene.obstacles.empty(), device))
    fit.whyNot = lack;
  if (auto clash = setup.settings.whyUnsupported()) fit.whyNot = clash;
  return fit;
}

}  // namespace pyro::explosion
