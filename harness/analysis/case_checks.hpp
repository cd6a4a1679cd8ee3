#pragma once

// The parts of comparing one case that was ok and still is.

#include "analysis/compare.hpp"
#include "analysis/noise.hpp"

namespace pyro {

struct Measured {
  const Run* run = nullptr;
  const CaseRecord* record = nullptr;
};

inline bool haveSameDriver(const Measured& before, const Measured& after) {
  return before.run->header.driver == after.run->header.driver;
}

// What the judging of one time takes from the comparison as a whole.
struct Family {
  size_t comparisons = 1;
  std::map<std::string, NightNoise> nightNoise{};  // by timer
};

// `cases` holds the baselines of each case that is compared.
Family familyOf(const std::vector<std::vector<Measured>>& cases, const WorkloadInfo& workload);

void compareTimes(const std::vector<Measured>& before, const Measured& after,
                  const CompareOptions& options, const Family& family, CaseComparison& result);

// The accuracy columns and the memory.
void compareAccuracy(const Measured& before, const Measured& after, CaseComparison& result);

// Only if both ran through the same capture steps.
void compareLook(const Measured& before, const Measured& after, CaseComparison& result);

// A wrong case never passes, whatever became of its scene, and even if it has no baseline.
void compareChecks(const CaseRecord* before, const CaseRecord& after, CaseComparison& result);

// Each frame is compared with that of the first baseline that has one.
void compareFrames(const std::vector<Measured>& before, const Measured& after,
                   const CompareOptions& options, CaseComparison& result);

}  // namespace pyro
