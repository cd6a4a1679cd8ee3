#pragma once

// The parts of comparing one case that was ok and still is.

#include "analysis/compare.hpp"

namespace pyro {

struct Measured {
  const Run* run = nullptr;
  const CaseRecord* record = nullptr;
};

// `comparisons` is the number of times that the whole comparison judges.
void compareTimes(const std::vector<Measured>& before, const Measured& after,
                  const CompareOptions& options, size_t comparisons, CaseComparison& result);

// Accuracy, memory and frames.
void compareResults(const Measured& before, const Measured& after, const CompareOptions& options,
                    CaseComparison& result);

}  // namespace pyro
