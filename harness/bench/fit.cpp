#include "bench/fit.hpp"

#include <fmt/core.h>

#include <cmath>

#include "bench/yardstick.hpp"

namespace pyro::bench {
namespace {

using sim::Output;
using sim::Simulation;

// The driver keeps a little of the heap for itself.
uint64_t usableBytes(const gpu::DeviceInfo& device) {
  return device.memoryBytes / 100 * 98;
}

// Moves copies to the host until the simulation has room. The state is read in every round, so it
// is the last to go.
void makeRoom(StatePlan& plan, const gpu::Footprint& simulation, const gpu::DeviceInfo& device) {
  // Some stays free for the driver's padding and for other programs.
  const uint64_t room = device.memoryBytes / 100 * 95;
  for (Copies* copies : {&plan.reference, &plan.state}) {
    if (device.ownMemory && onDevice(simulation, plan).bytes > room)
      copies->placement = gpu::Placement::host;
  }
}

StatePlan planIn(Precision precision, Setup setup, const gpu::DeviceInfo& device) {
  StatePlan plan{.settings = {.precision = precision}};
  gpu::Arena stateTally;
  const sim::Snapshot state(stateTally, setup.grid, plan.settings);
  plan.state.footprint = stateTally.footprint();
  setup.settings = plan.settings;
  if (plan.hasReference()) {
    gpu::Arena copies;
    gpu::Arena scratch;
    const Yardstick::Storage storage(copies, scratch, setup);
    plan.reference.footprint = copies.footprint();
    plan.scratch = scratch.footprint();
    setup.settings = sim::convergedSettings(!setup.scene.obstacles.empty());
  }
  plan.maker = Simulation::footprint(setup, plan.hasReference() ? Output::frame : Output::none);
  makeRoom(plan, plan.maker, device);
  return plan;
}

}  // namespace

gpu::Footprint onDevice(const gpu::Footprint& simulation, const StatePlan& plan) {
  gpu::Footprint all = simulation + plan.scratch + plan.state.footprint + plan.reference.footprint;
  all.bytes -= plan.state.hostBytes() + plan.reference.hostBytes();
  return all;
}

std::optional<std::string> exceededLimit(const gpu::Footprint& footprint,
                                         const gpu::DeviceInfo& device) {
  const auto over = [](std::string_view what, uint64_t needed, std::string_view limit,
                       uint64_t allowed) {
    return fmt::format("needs {}{:.0f} MiB; {} is {:.0f} MiB", what, std::ceil(toMib(needed)),
                       limit, toMib(allowed));
  };
  const gpu::Limits& limits = device.limits;
  if (footprint.longestSide > limits.imageSide) {
    return fmt::format("needs a side of {}; maxImageDimension3D is {}", footprint.longestSide,
                       limits.imageSide);
  }
  if (footprint.bytes > usableBytes(device)) {
    return over("", footprint.bytes, "the usable device memory heap", usableBytes(device));
  }
  if (footprint.largestBuffer > limits.bufferRange) {
    return over("a buffer of ", footprint.largestBuffer, "maxStorageBufferRange",
                limits.bufferRange);
  }
  const uint64_t undivided =
      limits.sparseBinding ? footprint.largestBuffer : footprint.largestAllocation;
  if (undivided > limits.allocationBytes) {
    return over("one allocation of ", undivided, "maxMemoryAllocationSize", limits.allocationBytes);
  }
  return std::nullopt;
}

StatePlan planState(const Setup& setup, const gpu::DeviceInfo& device) {
  const StatePlan full = planIn(Precision::fp32, setup, device);
  const bool fits = !exceededLimit(onDevice(full.maker, full), device);
  StatePlan plan =
      fits || !device.whyNoFp16.empty() ? full : planIn(Precision::fp16, setup, device);
  makeRoom(plan, Simulation::footprint(setup, Output::frameAndRadiance), device);
  return plan;
}

Fit fitOf(const Setup& setup, const gpu::DeviceInfo& device) {
  const StatePlan plan = planState(setup, device);
  const gpu::Footprint own = onDevice(Simulation::footprint(setup, Output::frameAndRadiance), plan);
  const gpu::Footprint maker = onDevice(plan.maker, plan);
  Fit fit{.engineBytes = Simulation::footprint(setup, Output::frame).bytes,
          .deviceBytes = std::max(own.bytes, maker.bytes),
          .hostBytes = plan.state.hostBytes() + plan.reference.hostBytes(),
          .whyNot = exceededLimit(own, device)};
  const bool makerNeedsMore = maker.bytes > own.bytes && own.longestSide <= device.limits.imageSide;
  if (const auto limit = exceededLimit(maker, device); limit && (!fit.whyNot || makerNeedsMore)) {
    fit.whyNot = "its common state " + *limit;
  }
  if (setup.settings.halfFields() && !device.whyNoFp16.empty()) {
    fit.whyNot = "the device has no FP16 storage: " + device.whyNoFp16;
  }
  return fit;
}

}  // namespace pyro::bench
