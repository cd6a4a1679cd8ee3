#pragma once

#include "base/filter.hpp"
#include "tune/lab.hpp"

namespace pyro::tune {

// A kernel at one precision and grid, with the first case that runs it.
struct Target {
  const gpu::Kernel* kernel = nullptr;
  Case subject;
  gpu::Tuning standard;
};

std::vector<Target> findTargets(gpu::Device& device, const std::vector<Case>& cases,
                                const Filter& wanted);

struct KernelTuning {
  std::vector<KernelChoice> choices;
  Table kernels;
  Table frames;
};

// Tunes each kernel on its own, measures the finalists again, and keeps the choices for a precision
// and grid only if its whole frames are then faster. It uses the lab's budget up to `share`.
KernelTuning tuneKernels(Lab& lab, const std::vector<Target>& targets, bool exhaustive,
                         double share);

}  // namespace pyro::tune
