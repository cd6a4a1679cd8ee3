// One dispatch with copies of its data, from just before it and from just after it.
#pragma once

#include "layer/parts.hpp"
#include "layer/pools.hpp"

namespace pyro::layer {

enum class Moment { before, after };

class Snapshot {
 public:
  // It copies nothing if it would need over `roomBytes`, and then logs that as its refusal.
  Snapshot(Device& device, const Kernel& kernel, const ComputeState& state, const Launch& launch,
           uint64_t roomBytes);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  void recordCopies(VkCommandBuffer twin, Moment moment) const;

  // The rest are called under the lock of the device's queues.

  // Counts a submission of its command buffer, and says whether that one is to be copied.
  bool isDue();
  // Whether the twin may run now. Otherwise a snapshot that is due is only logged as refused.
  bool canRun() const;
  // `runs` says whether the twin was submitted.
  void noteSubmission(bool isWanted, bool runs);
  // Once that submission has finished. `call` is the place of its dispatch in the log.
  void finish(uint64_t call);

 private:
  void recordCopy(VkCommandBuffer twin, const Part& part, VkDeviceSize offset) const;
  Json storeParts() const;

  Device& device_;
  const Kernel& kernel_;
  Parts parts_;
  // Where each part's copies lie in the buffer.
  std::vector<std::array<VkDeviceSize, 2>> offsets_;
  VkDeviceSize bytes_ = 0;
  std::unique_ptr<HostBuffer> buffer_;
  std::vector<std::shared_ptr<Copyable>> inUse_;  // while it runs
  std::string refusal_;
  uint64_t submissions_ = 0;
  bool isRunning_ = false;
  bool isWanted_ = false;
};

}  // namespace pyro::layer
