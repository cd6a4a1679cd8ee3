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

gpu::Footprint onDevice(const gpu::Footprint& simulation, const StatePlan& plan) {
  gpu::Footprint copies = plan.copies;
  if (plan.placement == gpu::Placement::host) copies.bytes = 0;
  return simulation + plan.scratch + copies;
}

StatePlan planIn(Precision precision, Setup setup, const gpu::DeviceInfo& device) {
  StatePlan plan{.settings = {.precision = precision}};
  gpu::Arena copies;
  const sim::Snapshot state(copies, setup.grid, plan.settings);
  setup.settings = plan.settings;
  if (plan.hasReference()) {
    gpu::Arena scratch;
    const Yardstick::Storage storage(copies, scratch, setup);
    plan.scratch = scratch.footprint();
    setup.settings = sim::convergedSettings(!setup.scene.obstacles.empty());
  }
  plan.maker = Simulation::footprint(setup, plan.hasReference() ? Output::frame : Output::none);
  plan.copies = copies.footprint();
  // No variant of the state's precision needs a third more than the defaults.
  const uint64_t roomy = plan.maker.bytes / 3 * 4 + plan.scratch.bytes + plan.copies.bytes;
  if (device.ownMemory && roomy > usableBytes(device)) plan.placement = gpu::Placement::host;
  return plan;
}

}  // namespace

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
  return fits || !device.whyNoFp16.empty() ? full : planIn(Precision::fp16, setup, device);
}

Fit fitOf(const Setup& setup, const gpu::DeviceInfo& device) {
  const StatePlan plan = planState(setup, device);
  const gpu::Footprint own = onDevice(Simulation::footprint(setup, Output::frameAndRadiance), plan);
  const gpu::Footprint maker = onDevice(plan.maker, plan);
  Fit fit{.engineBytes = Simulation::footprint(setup, Output::frame).bytes,
          .deviceBytes = std::max(own.bytes, maker.bytes),
          .hostBytes = plan.placement == gpu::Placement::host ? plan.copies.bytes : 0,
          .whyNot = exceededLimit(own, device)};
  if (const auto limit = exceededLimit(maker, device); limit && !fit.whyNot) {
    fit.whyNot = "its common state " + *limit;
  }
  if (setup.settings.halfFields() && !device.whyNoFp16.empty()) {
    fit.whyNot = "the device has no FP16 storage: " + device.whyNoFp16;
  }
  return fit;
}

}  // namespace pyro::bench
