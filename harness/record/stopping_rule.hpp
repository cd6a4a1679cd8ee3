#pragma once

// How many rounds a case gets under `measure.until`.

#include "record/run.hpp"
#include "record/statistics.hpp"

namespace pyro {

// A stage may by default change by this much, however small it is.
inline constexpr double defaultFloorMs = 0.02;

// The logarithm of the smallest slowdown that counts, for a timer that takes `ms`.
double thresholdOf(std::string_view timer, double ms, double percent, double floorMs);

// Whether two runs with rounds like these would all but surely be found unchanged.
bool isPrecise(const Moments& logTimes, double threshold);
// The same for the frame and all its stages.
bool canBeGated(const CaseRecord& record, double percent, double floorMs = defaultFloorMs);

// Whether a case that has `count` rounds gets another. It depends on their spread and never on
// their mean, so stopping favours no result. `precise` is asked only each time the rounds have
// grown by half, because every look is a chance to stop on a spread that is small by luck.
bool wantsAnotherRound(int count, const MeasureSettings& measure,
                       const std::function<bool()>& precise);
bool wantsAnotherRound(const CaseRecord& record, const MeasureSettings& measure);

}  // namespace pyro
