#include "analysis/blame.hpp"

#include <fmt/core.h>

#include <cmath>

#include "record/figures.hpp"

namespace pyro {
namespace {

// The mean of a reading over all rounds that have it.
template <class Reading>
std::optional<double> meanReading(const Records& records, const Reading& reading) {
  std::vector<double> values;
  for (const CaseRecord* record : records) {
    for (const Round& round : record->rounds) {
      if (const auto value = std::invoke(reading, round.telemetry.value_or(Telemetry{})))
        values.push_back(*value);
    }
  }
  return values.empty() ? std::nullopt : std::optional(momentsOf(values).mean);
}

// The time that others took from a round, over the time that they left it.
std::optional<double> rivalryOf(const Telemetry& telemetry) {
  // One that may be busy or idle.
  constexpr double unknownRival = 0.6;
  if (!telemetry.disturbed()) return 0;
  if (telemetry.busyCores > 0.25) return telemetry.busyCores;
  if (!telemetry.wasShared()) return telemetry.clockMhz ? 0 : unknownRival;
  if (!telemetry.othersPercent) return unknownRival * telemetry.otherProcesses.value_or(1);
  const double share = std::min(*telemetry.othersPercent / 100.0, 0.75);
  return share / (1 - share);
}

}  // namespace

std::vector<PassChange> passChanges(const Records& before, const Records& after) {
  std::vector<PassChange> changes;
  for (const auto& [records, side] :
       {std::pair(&after, &PassChange::afterMs), {&before, &PassChange::beforeMs}}) {
    for (const CaseRecord* record : *records) {
      for (const PassTime& pass : passTimes(*record)) {
        const auto known = std::ranges::find(changes, pass.pass, &PassChange::pass);
        PassChange& change = known == changes.end()
                                 ? changes.emplace_back(PassChange{pass.stage, pass.pass})
                                 : *known;
        change.*side += pass.ms / static_cast<double>(records->size());
      }
    }
  }
  return changes;
}

std::optional<std::string> blamePass(const Records& before, const Records& after,
                                     std::string_view timer, const WorkloadInfo& workload) {
  std::vector<PassChange> changes = passChanges(before, after);
  std::erase_if(changes,
                [&](const PassChange& each) { return !workload.covers(timer, each.stage); });
  const auto worst = std::ranges::max_element(changes, {}, &PassChange::gainMs);
  // Sums of equal times differ by their rounding.
  return worst != changes.end() && worst->gainMs() > 1e-9 ? std::optional(worst->pass)
                                                          : std::nullopt;
}

Excuse excuseFor(const Records& before, const CaseRecord& after, bool slower, bool software) {
  const double sign = slower ? 1 : -1;
  Excuse excuse;
  for (const auto clock : {&Telemetry::clockMhz, &Telemetry::memoryClockMhz}) {
    const double old = meanReading(before, clock).value_or(0);
    const double now = meanReading({&after}, clock).value_or(0);
    if (old * now == 0 || sign * std::log(old / now) <= excuse.logRatio) continue;
    excuse = {sign * std::log(old / now),
              fmt::format("a clock of {:.0f} MHz in place of {:.0f}", now, old)};
  }
  const double old = meanReading(before, rivalryOf).value_or(0);
  const double now = meanReading({&after}, rivalryOf).value_or(0);
  // A rival moves a software device's threads between cores, which can make them faster too.
  const double rivalry = software ? std::max(now, old) : sign * (now - old);
  if (rivalry <= (software ? 0.1 : 0)) return excuse;
  // Switching between programs costs time too, and evicts the caches.
  const double factor = software ? 1.5 * (1 + rivalry) : 1 + 2 * rivalry;
  return {excuse.logRatio + std::log(factor), "the disturbed rounds", true};
}

}  // namespace pyro
