#include "bench/disturbance.hpp"

namespace pyro::bench {
namespace {

// A boosting card wanders by a step or two, of under 1% each.
bool fell(std::optional<int> beforeMhz, std::optional<int> afterMhz) {
  return beforeMhz && afterMhz && *afterMhz < 0.98 * *beforeMhz;
}

std::vector<Throttle> throttlingBetween(const gpu::SensorReading& before,
                                        const gpu::SensorReading& after) {
  std::vector<Throttle> causes = after.throttling;
  for (const Throttle cause : before.throttling) {
    if (std::ranges::count(causes, cause) == 0) causes.push_back(cause);
  }
  // The driver gives no reason when it slows a card that it finds lightly loaded.
  if (fell(before.clockMhz, after.clockMhz) || fell(before.memoryClockMhz, after.memoryClockMhz))
    causes.push_back(Throttle::clockFell);
  return causes;
}

// Unknown if either reading had other users and could not tell what they took.
std::optional<int> percentOfOthers(const gpu::SensorReading& before,
                                   const gpu::SensorReading& after) {
  if (!before.othersPercent || !after.othersPercent) return std::nullopt;
  return std::max(before.othersPercent, after.othersPercent);
}

}  // namespace

std::optional<Telemetry> DisturbanceWatch::finish() const {
  std::optional<Telemetry> telemetry;
  if (const auto after = read(); after && before_) {
    telemetry = {.clockMhz = std::min(before_->clockMhz, after->clockMhz),
                 .memoryClockMhz = std::min(before_->memoryClockMhz, after->memoryClockMhz),
                 .temperatureC = after->temperatureC,
                 .powerW = after->powerW,
                 .throttling = throttlingBetween(*before_, *after),
                 .otherProcesses = std::max(before_->otherProcesses, after->otherProcesses),
                 .othersPercent = percentOfOthers(*before_, *after)};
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
