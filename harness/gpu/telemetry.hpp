#pragma once

#include <optional>
#include <string>
#include <vector>
#include "base/gpu_model.hpp"

namespace pyro::gpu {

struct SensorReading {
  std::optional<int> clockMhz{};
  std::optional<int> memoryClockMhz{};
  std::optional<int> temperatureC{};
  std::optional<double> powerW{};
  std::vector<Throttle> throttling;
  std::optional<int> otherProcesses{};
  // The share of the last second in which those ran, where the driver tells it.
  std::optional<int> othersPercent{};
};

// The sensors of an NVIDIA card, through NVML, which is loaded at run time and only read from.
class Sensors {
 public:
  explicit Sensors(const std::string& uuid);

  // Nothing if there is no NVML, or it does not know the card.
  std::optional<SensorReading> read() const;

 private:
  void* card_ = nullptr;
};

}  // namespace pyro::gpu
