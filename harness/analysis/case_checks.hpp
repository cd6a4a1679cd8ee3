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
  size_t cases = 1;
  size_t comparisons = 1;  // the times of all the cases
  std::map<GatedTime, NightNoise> nightNoise{};
  std::map<GatedTime, std::optional<NightShift>> shifts{};
};

// `cases` holds, for each case that is timed on both sides, its baselines and last the new run.
Family familyOf(const std::vector<std::vector<Measured>>& cases, const WorkloadInfo& workload);

void compareTimes(const std::vector<Measured>& before, const Measured& after,
                  const CompareOptions& options, const Family& family, CaseComparison& result);

// A case whose scene or settings changed gets no verdict on its time, but a slowdown is suspect.
void compareTimesOfRedefined(const Measured& before, const Measured& after,
                             const CompareOptions& options, const Family& family,
                             CaseComparison& result);

// Each output is compared with that of the first baseline that kept its outputs.
void compareOutputs(const std::vector<Measured>& before, const Measured& after,
                    const CompareOptions& options, CaseComparison& result);

// The accuracy columns and the memory.
void compareAccuracy(const Measured& before, const Measured& after, CaseComparison& result);

// The errors that the workload's OwnResults gate.
void compareOwnErrors(const Measured& before, const Measured& after, CaseComparison& result);

// A wrong case never passes, whatever became of its scene, and even if it has no baseline.
void compareChecks(const CaseRecord* before, const CaseRecord& after, CaseComparison& result);

// Each frame is compared with that of the first baseline that has one.
void compareFrames(const std::vector<Measured>& before, const Measured& after,
                   const CompareOptions& options, CaseComparison& result);

}  // namespace pyro
