#pragma once

#include <optional>
#include <string>

namespace pyro {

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
