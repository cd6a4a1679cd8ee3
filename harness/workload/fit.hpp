// Whether a case fits a device, decided before anything is allocated.
#pragma once

#include "gpu/device_info.hpp"
#include "gpu/memory.hpp"

namespace pyro {

struct Fit {
  uint64_t engineBytes = 0;  // what an engine would need
  uint64_t deviceBytes = 0;  // with what the harness keeps beside it
  uint64_t hostBytes = 0;
  std::optional<std::string> whyNot{};
  std::optional<uint64_t> mostEngineBytes{};  // if the case grows as it runs
};

inline double toMib(uint64_t bytes) {
  return static_cast<double>(bytes) / (1U << 20U);
}

// Why a case that fits the device cannot have this memory just now.
std::optional<std::string> whyMemoryIsHeld(uint64_t deviceBytes, uint64_t hostBytes,
                                           const gpu::Device& device);

// The limit that resources of this size exceed.
std::optional<std::string> exceededLimit(const gpu::Footprint& footprint,
                                         const gpu::DeviceInfo& device);

}  // namespace pyro
