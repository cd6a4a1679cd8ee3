#pragma once

#include <memory>

#include "gpu/clock.hpp"
#include "gpu/device_info.hpp"
#include "gpu/memory.hpp"
#include "gpu/stream.hpp"

namespace pyro::gpu {

// Whether a plain FP16 store rounds to nearest. Vulkan leaves that open, so it is probed.
struct StoreRounding {
  bool imagesToNearest = false;
  bool buffersToNearest = false;
};

class Device {
 public:
  explicit Device(const DeviceOptions& options);
  ~Device();

  const DeviceInfo& info() const;
  const DeviceOptions& options() const;
  // A software device runs one group after the other, and pays for each barrier of each.
  bool prefersFewGroups() const { return info().isSoftware() && !options().launchesAsOnGpu; }
  Stream& stream() { return *stream_; }
  const shader::Library& shaders() const { return shaders_; }
  const StoreRounding& storeRounding() const { return rounding_; }

  // The memory that was planned with, or less if others have taken some since.
  uint64_t memoryBudget() const;
  // What its arenas have left of that, less a reserve for the driver's padding.
  uint64_t freeMemory() const;

  // The size of each buffer that a shader can reach through an address, by that address.
  std::map<uint64_t, uint64_t> addressedBuffers() const;

  // Brings the device up to its full clock. Call it before timing anything.
  void wake();

 private:
  friend class Arena;

  uint64_t heldBytes_ = 0;
  shader::Library shaders_;
  std::unique_ptr<Context> context_;
  std::unique_ptr<Stream> stream_;
  StoreRounding rounding_;
  std::optional<ClockKeeper> clock_;
};

}  // namespace pyro::gpu
