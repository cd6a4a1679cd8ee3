#pragma once

#include <optional>
#include <string>
#include "base/choice.hpp"

namespace pyro {

// In order of preference.
enum class DeviceType { discrete, integrated, virtualGpu, other, software };
constexpr auto choicesOf(DeviceType /*tag*/) {
  return std::array{"discrete", "integrated", "virtual", "other", "software"};
}

// Why a card ran below its clock.
enum class Throttle {
  powerCap,
  hardwareSlowdown,
  thermalCap,
  thermalSlowdown,
  powerBrake,
  clockFell
};
constexpr auto choicesOf(Throttle /*tag*/) {
  return std::array{"power cap",        "hardware slowdown", "thermal cap",
                    "thermal slowdown", "power brake",       "clock fell"};
}

// A kind of GPU. Its name changes with the driver, and its ids do not.
struct GpuModel {
  std::string name;
  // Release 1.0 stored none.
  std::optional<int> vendorId{};
  std::optional<int> deviceId{};

  bool isSameAs(const GpuModel& other) const {
    if (!vendorId || !other.vendorId) return name == other.name;
    return vendorId == other.vendorId && deviceId == other.deviceId;
  }
};

}  // namespace pyro
