#pragma once

#include <set>
#include "base/filter.hpp"
#include "tune/trial_runner.hpp"

namespace pyro::tune {

// A kernel at one precision and grid, with the first case that runs it.
struct Target {
  Kernel kernel;
  Case subject;
  Tuning standard;
};

// `fixedShapes` gets the wanted kernels of the user's own that cannot be tuned.
std::vector<Target> findTargets(gpu::Device& device, const Scenario& scenario,
                                const std::vector<Case>& cases, const Filter& wanted,
                                std::set<std::string>& fixedShapes);

// Fewer cannot tell a gain from chance.
inline constexpr int fewestRounds = 3;

struct SearchPlan {
  bool exhaustive = false;
  int rounds = fewestRounds;  // fresh processes for the finalists, and again for whole frames
  double share = 1;           // of the runner's budget
};

struct KernelTuning {
  // Only for kernels whose search was finished, or found a gain.
  std::vector<KernelChoice> choices;
  // Kernels of which no candidate could be timed.
  std::vector<std::string> faults;
  Table kernels;
  Table frames;
};

// Tunes each kernel on its own, measures the finalists again, and keeps the choices for a precision
// and grid only if its whole frames are then faster.
KernelTuning tuneKernels(TrialRunner& runner, const std::vector<Target>& targets,
                         const SearchPlan& plan);

}  // namespace pyro::tune
