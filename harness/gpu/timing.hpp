#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frame/commands.hpp"

namespace pyro::gpu {

// Where timestamps go. Each costs the GPU about a microsecond.
enum class Granularity { whole, stages, passes, kernels };

// As the driver reports it, where it does.
struct KernelUsage {
  std::optional<int> registers{};
  std::optional<int> sharedBytes{};
  // Registers that did not fit and went to memory, or the stores that put them there.
  std::optional<int> spills{};

  // Takes in one of a pipeline's statistics, if it is one of these.
  void note(std::string_view statistic, int value);
  // Keeps the larger of each.
  void include(const KernelUsage& other) {
    if (other.registers > registers) registers = other.registers;
    if (other.sharedBytes > sharedBytes) sharedBytes = other.sharedBytes;
    if (other.spills > spills) spills = other.spills;
  }
};

// The GPU time between two timestamps. Time that the device waits for the host is in no span.
struct Span {
  frame::Label label;
  std::string kernel;
  double ms = 0;
  uint64_t bytes = 0;
  KernelUsage usage{};
};

inline double totalMs(const std::vector<Span>& spans) {
  double total = 0;
  for (const Span& span : spans) total += span.ms;
  return total;
}

// The time between two readings of a counter of `validBits` bits, which may have wrapped.
inline double elapsedMs(uint64_t from, uint64_t to, uint32_t validBits, double nanosecondsPerTick) {
  const uint64_t mask = validBits >= 64 ? ~uint64_t{0} : (uint64_t{1} << validBits) - 1;
  return static_cast<double>((to - from) & mask) * nanosecondsPerTick * 1e-6;
}

}  // namespace pyro::gpu
