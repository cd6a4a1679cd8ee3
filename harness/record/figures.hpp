#pragma once

// The figures that follow from a case's rounds.

#include <unordered_map>

#include "record/own_results.hpp"
#include "record/statistics.hpp"

namespace pyro {

// One sample a round: the median of its frames.
std::vector<double> roundTimes(const CaseRecord& record, std::string_view timer);
Moments logMoments(const CaseRecord& record, std::string_view timer);

// A time that the gate watches: one of the workload's timers, or a pass that lies in no stage.
struct GatedTime {
  std::string name;
  bool isPass = false;

  bool isFrame() const { return !isPass && name == frameTimer; }
  auto operator<=>(const GatedTime&) const = default;  // NOLINT(modernize-use-nullptr)
};
// A frame's only pass is left out, since it is the frame.
std::vector<GatedTime> gatedPassesOf(const CaseRecord& record);
std::vector<double> roundTimes(const CaseRecord& record, const GatedTime& time);

// The geometric mean over the rounds. Nothing unless the case is timed, and has that timer.
std::optional<Figure> timeOf(const CaseRecord& record, std::string_view timer);

// The frame by the host's clock. A run of release 1.0 has none.
std::vector<double> roundWallTimes(const CaseRecord& record);
std::optional<Figure> wallTimeOf(const CaseRecord& record);

// Means over the rounds, in the order of the frame.
std::vector<PassTime> passTimes(const CaseRecord& record);
// One of those means, with its interval.
Figure timeOfPass(const CaseRecord& record, const std::string& pass);

// A metric of the case, or else the most that one of its capture steps had.
std::optional<double> figureOf(const Capture& capture, const WorkloadInfo& workload,
                               std::string_view name);

size_t disturbedRounds(const CaseRecord& record);

class CaseIndex {
 public:
  explicit CaseIndex(const Run& run);

  const CaseRecord* find(const std::string& name) const;
  // Of the frame over the baseline's, if both can be ranked.
  std::optional<Figure> speedup(const CaseRecord& record) const;

 private:
  std::unordered_map<std::string, const CaseRecord*> byName_;
};

}  // namespace pyro
