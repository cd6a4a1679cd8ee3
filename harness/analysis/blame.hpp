#pragma once

// What may have caused a change in time.

#include "record/run.hpp"

namespace pyro {

using Records = std::vector<const CaseRecord*>;

// Means over the records of each side. A side that lacks the pass counts 0.
struct PassChange {
  std::string stage;
  std::string pass;
  double beforeMs = 0;
  double afterMs = 0;

  double gainMs() const { return afterMs - beforeMs; }
};
std::vector<PassChange> passChanges(const Records& before, const Records& after);

// The pass, of those that the timer covers, that has gained the most time.
std::optional<std::string> blamePass(const Records& before, const Records& after,
                                     std::string_view timer, const WorkloadInfo& workload);

// The largest change that the device's circumstances could explain, and which those were.
struct Excuse {
  double logRatio = 0;
  std::string cause;
  bool disturbed = false;  // it lies in rounds that are flagged, so the others can overrule it
};
Excuse excuseFor(const Records& before, const CaseRecord& after, bool slower, bool software);

}  // namespace pyro
