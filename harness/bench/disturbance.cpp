#include "bench/disturbance.hpp"

namespace pyro::bench {

std::optional<Telemetry> DisturbanceWatch::finish() const {
  std::optional<Telemetry> telemetry;
  if (const auto after = sensors_.read(); after && before_) {
    telemetry = {after->clockMhz,
                 after->memoryClockMhz,
                 after->temperatureC,
                 after->powerW,
                 after->throttling.empty() ? before_->throttling : after->throttling,
                 std::max(before_->otherProcesses, after->otherProcesses)};
  }
  if (!software_) return telemetry;
  // The system counts in hundredths of a second, so a couple of those are no evidence.
  constexpr double countingError = 0.02;
  const double others = std::max(0.0, processorSecondsOfOthers() - othersBefore_ - countingError);
  if (!telemetry) telemetry.emplace();
  telemetry->busyCores = others / elapsed_.seconds();
  return telemetry;
}

}  // namespace pyro::bench
