#pragma once

#include "tune/candidates.hpp"

namespace pyro::tune {

// Of times from the same processes: faster in each, with a 95% interval that excludes no gain.
bool isConfirmedGain(const std::vector<double>& before, const std::vector<double>& after);

// Keeps the winners of a precision and grid only if its whole frames are faster with them.
KernelTuning confirmChoices(TrialRunner& runner, const std::vector<Search>& searches,
                            const SearchPlan& plan);

}  // namespace pyro::tune
