// The Vulkan objects that the layer makes for itself.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "layer/next.hpp"

namespace pyro::layer {

// A buffer that the device writes and the host reads.
class HostBuffer {
 public:
  // Null if there is no memory for it.
  static std::unique_ptr<HostBuffer> make(const Next& next, VkPhysicalDevice physical,
                                          VkDeviceSize bytes);
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;
  ~HostBuffer();

  VkBuffer handle() const { return buffer_; }
  char* data() const { return static_cast<char*>(mapped_); }

 private:
  explicit HostBuffer(const Next& next) : next_(next) {}

  const Next& next_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
};

// Timestamps come in pages of this many.
inline constexpr uint32_t pageLength = 128;

// Room in a HostBuffer for a page of timestamps, and for one more number after them.
struct PageCopy {
  static constexpr VkDeviceSize bytes = (pageLength + 1) * sizeof(uint64_t);

  VkBuffer buffer;
  VkDeviceSize offset;
  uint64_t* values;
};

// Lends pages, each of which comes back when its last owner drops it. Both functions return null if
// the device has no memory left.
class PagePool {
 public:
  PagePool(const Next& next, VkPhysicalDevice physical) : next_(next), physical_(physical) {}
  PagePool(const PagePool&) = delete;
  PagePool& operator=(const PagePool&) = delete;
  ~PagePool();

  std::shared_ptr<const VkQueryPool> takeQueries();
  std::shared_ptr<const PageCopy> takeCopy();

 private:
  template <class T>
  std::shared_ptr<const T> lend(std::vector<T>& free);

  const Next& next_;
  VkPhysicalDevice physical_;
  std::mutex mutex_;
  std::vector<VkQueryPool> freeQueries_;
  std::vector<PageCopy> freeCopies_;
  std::vector<std::unique_ptr<HostBuffer>> buffers_;
};

// Null if it fails.
VkCommandBuffer allocateCommands(const Next& next, VkCommandPool pool, VkCommandBufferLevel level);

// Makes all that was written before visible to the transfers that follow, and to the host.
void barrierBeforeTransfers(const Next& next, VkCommandBuffer commands, VkPipelineStageFlags after);

}  // namespace pyro::layer
