#pragma once

#include "base/system.hpp"
#include "gpu/sensors/sensors.hpp"
#include "record/run.hpp"

namespace pyro::bench {

// What else went on while something was timed: on a GPU from its sensors, and on a software device
// from the load on the processor.
class DisturbanceWatch {
 public:
  // `sensors` is null if the device has none.
  DisturbanceWatch(gpu::Sensors* sensors, bool software) : sensors_(sensors), software_(software) {}

  std::optional<Telemetry> finish() const;

 private:
  std::optional<gpu::SensorReading> read() const {
    return sensors_ ? std::optional(sensors_->read()) : std::nullopt;
  }

  gpu::Sensors* sensors_;
  bool software_;
  std::optional<gpu::SensorReading> before_ = read();
  double othersBefore_ = processorSecondsOfOthers();
  Stopwatch elapsed_;
};

}  // namespace pyro::bench
