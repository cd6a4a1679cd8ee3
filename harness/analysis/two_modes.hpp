// Nights that land on one of two times by chance, as when a driver places memory in one of two
// ways.
#pragma once

#include <cstddef>
#include <vector>

namespace pyro {

// The nights from `from` to before `end` switch between two times.
struct TwoModes {
  size_t from = 0;
  size_t end = 0;
  double gap = 0;     // from the faster time to the slower
  double border = 0;  // a night above this has the slower time
};

// `times` are logarithms, one for each night, and `versions` is as in ChangeSearch. Modes that are
// no more than `smallest` apart do not count.
std::vector<TwoModes> findTwoModes(const std::vector<double>& times,
                                   const std::vector<size_t>& versions, double smallest);

}  // namespace pyro
