#pragma once

// Kernels that do nothing but load one part of the device.

#include "workload/workload.hpp"

namespace pyro::bench {

// Each as a benchmark for `micro`.
std::vector<Benchmark> ceilingBenchmarks(gpu::Device& device);

struct Ceilings {
  double copyGbPerS = 0;
  double fp32Gflops = 0;
  std::optional<double> fp16Gflops{};
};

Ceilings measureCeilings(gpu::Device& device);

}  // namespace pyro::bench
