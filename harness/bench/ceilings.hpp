#pragma once

// Kernels that do nothing but load one part of the device.

#include "sim/launcher.hpp"

namespace pyro::bench {

// Records one run of a kernel that does `amount` bytes, samples, operations or dispatches.
struct Load {
  std::function<void()> record;
  double amount = 0;
};

Load bufferCopy(gpu::Device& device, gpu::Arena& arena);
Load imageCopy(gpu::Device& device, gpu::Arena& arena, Precision precision);
Load trilinearSamples(gpu::Device& device, gpu::Arena& arena, Precision precision);
Load arithmetic(gpu::Device& device, gpu::Arena& arena, Precision precision);
Load emptyDispatches(gpu::Device& device, gpu::Arena& arena);

struct Ceilings {
  double copyGbPerS = 0;
  double fp32Gflops = 0;
  std::optional<double> fp16Gflops{};
};

Ceilings measureCeilings(gpu::Device& device);

}  // namespace pyro::bench
