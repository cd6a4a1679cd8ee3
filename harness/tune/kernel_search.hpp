#pragma once

#include <set>

#include "base/filter.hpp"
#include "tune/candidates.hpp"
#include "tune/trial_runner.hpp"

namespace pyro::tune {

// `fixedShapes` gets the wanted kernels of the user's own that cannot be tuned.
std::vector<Target> findTargets(gpu::Device& device, const Scenario& scenario,
                                const std::vector<Case>& cases, const Filter& wanted,
                                std::set<std::string>& fixedShapes);

// Fewer cannot tell a gain from chance.
inline constexpr int fewestRounds = 3;
inline constexpr size_t usualShapeTrials = 48;

struct SearchPlan {
  size_t mostTrials = usualShapeTrials;  // for each kernel
  uint64_t seed = 1;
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
  std::vector<Search> searches;  // each with the winner that was kept
  // For each set of neighbours, the names of its kernels.
  std::vector<std::string> together;
};

// Searches the shapes of each kernel, and then those of neighbours together. It keeps the choices
// for a precision and grid only if its whole frames are then faster.
KernelTuning tuneKernels(TrialRunner& runner, const std::vector<Target>& targets,
                         const SearchPlan& plan);

}  // namespace pyro::tune
