#include "workload/fit.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/host.hpp"
#include "gpu/device.hpp"

namespace pyro {
namespace {

// The driver keeps a little of the heap for itself.
uint64_t usableBytes(const gpu::DeviceInfo& device) {
  return device.memory.bytes / 100 * 98;
}

}  // namespace

std::optional<std::string> whyMemoryIsHeld(uint64_t deviceBytes, uint64_t hostBytes,
                                           const gpu::Device& device) {
  if (const uint64_t budget = device.memoryBudget(); deviceBytes > budget) {
    return fmt::format(
        "needs {:.0f} MiB; other programs hold the memory, and heapBudget is {:.0f} MiB",
        toMib(deviceBytes), toMib(budget));
  }
  if (const HostMemory host = availableHostMemory(); hostBytes > host.bytes) {
    return fmt::format("needs {:.0f} MiB of host memory, and {:.0f} MiB are free{}",
                       toMib(hostBytes), toMib(host.bytes),
                       host.isCgroups ? " under the cgroup's limit" : "");
  }
  return std::nullopt;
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
    return over("", footprint.bytes, "the room within " + nameOf(device.memory.bound),
                usableBytes(device));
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

}  // namespace pyro
