#pragma once

// How many rounds a case gets under `measure.until`.

#include "record/figures.hpp"

namespace pyro {

// A stage or a dispatch may by default change by this much, however small it is.
inline constexpr double defaultFloorMs = 0.02;

inline constexpr int defaultMaxRounds = 40;

// The logarithm of the smallest slowdown that counts, for a time that is `ms`.
double thresholdOf(const GatedTime& time, double ms, double percent, double floorMs);

// Whether two runs with rounds like these would all but surely be found unchanged.
bool isPrecise(const Moments& logTimes, double threshold);
// The same for each time of the case that is gated.
bool canBeGated(const CaseRecord& record, double percent, double floorMs = defaultFloorMs);

// The rounds that a case has once it has been timed again: twice as many, up to the most.
int roundsAfterRetiming(int count, const MeasureSettings& measure);

// Whether a case that has `count` rounds gets another. It depends on their spread and never on
// their mean, so stopping favours no result. `precise` is asked only each time the rounds have
// grown by half, because every look is a chance to stop on a spread that is small by luck.
bool wantsAnotherRound(int count, const MeasureSettings& measure,
                       const std::function<bool()>& precise);
bool wantsAnotherRound(const CaseRecord& record, const MeasureSettings& measure);

}  // namespace pyro
