#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/host.hpp"
#include "gpu/device_info.hpp"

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

// The sensors of a card, which are only ever read.
class Sensors {
 public:
  virtual ~Sensors() = default;

  // Does the slow part of the next readings, so that a card that has been woken need not wait.
  virtual void prepare() {}
  virtual SensorReading read() = 0;
};

// Each gives null for a card that it does not know.
std::unique_ptr<Sensors> nvmlSensors(const std::string& uuid);
std::unique_ptr<Sensors> drmSensors(const Path& root, const std::string& pciAddress);

inline std::unique_ptr<Sensors> sensorsOf(const DeviceInfo& device) {
  std::unique_ptr<Sensors> sensors = nvmlSensors(device.uuid);
  return sensors ? std::move(sensors) : drmSensors(hostRoot(), device.pciAddress);
}

}  // namespace pyro::gpu
