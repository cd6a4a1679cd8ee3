#pragma once

#include "tune/kernel_search.hpp"

namespace pyro::tune {

// Keeps the winners of a precision and grid only if its whole frames are faster with them.
KernelTuning confirmChoices(TrialRunner& runner, std::vector<Search>& searches,
                            const SearchPlan& plan);

}  // namespace pyro::tune
