#pragma once

// Kernels that do nothing but load one part of the device.

#include "workload/abilities.hpp"

namespace pyro::bench {

// Each as a benchmark for `micro`.
std::vector<Benchmark> ceilingBenchmarks(gpu::Device& device);

struct Ceilings {
  double copyGbPerS = 0;
  double fp32Gflops = 0;
  std::optional<double> fp16Gflops{};
};

Ceilings measureCeilings(gpu::Device& device);

// Those that a run does not record.
struct OtherCeilings {
  // Trilinear samples of four channels in FP32, and in FP16.
  double wideGsamples = 0;
  double narrowGsamples = 0;
  double sharedGbPerS = 0;
  double dispatchMs = 0;  // of an empty one, with its barrier
};

OtherCeilings measureOtherCeilings(gpu::Device& device);

// Work that leaves nothing else in the device's caches. It takes this much of the arena.
uint64_t evictionBytes(const gpu::DeviceInfo& device);
frame::Dispatch cacheEviction(gpu::Device& device, gpu::Arena& arena);

}  // namespace pyro::bench
