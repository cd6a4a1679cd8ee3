// The program's memory, buffers, images and samplers.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <vector>

#include "layer/next.hpp"
#include "layer/table.hpp"

namespace pyro::layer {

// No two objects of a process get the same one, as they may get the same handle.
uint64_t newId();

// A program may destroy what its shader never reaches, such as a stale element of an array, while
// the layer is still copying from it. So such an object is really destroyed by its last owner,
// which is its table unless a snapshot is running.
struct Copyable {
  Copyable() = default;
  Copyable(const Copyable&) = delete;
  Copyable& operator=(const Copyable&) = delete;
  ~Copyable() {
    if (destroy) destroy();
  }

  uint64_t id = newId();
  std::atomic<bool> isGone = false;  // as far as the program knows
  std::function<void()> destroy;
  std::vector<std::weak_ptr<Copyable>> memories;  // to which it is bound
};

// Null if the program has destroyed it.
template <class T>
std::shared_ptr<T> ifAlive(const std::weak_ptr<T>& object) {
  std::shared_ptr<T> held = object.lock();
  return held && !held->isGone ? held : nullptr;
}

struct Buffer : Copyable {
  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceSize bytes = 0;
  bool canBeCopied = false;
  // Buffers that lie in one memory may overlap. A sparse buffer counts as a memory of its own.
  uint64_t memory = id;
  VkDeviceSize memoryOffset = 0;
  std::atomic<VkDeviceAddress> address = 0;
};

struct Image : Copyable {
  VkImage handle = VK_NULL_HANDLE;
  VkImageCreateInfo info{};  // without its pointers
};

struct ImageView {
  std::weak_ptr<Image> image;
  VkImageViewCreateInfo info;  // without its pointers
};

struct BufferRange {
  std::weak_ptr<Buffer> buffer{};
  VkDeviceSize offset = 0;
  VkDeviceSize bytes = VK_WHOLE_SIZE;
  VkFormat format = VK_FORMAT_UNDEFINED;  // of a texel buffer
};

struct Sampler {
  std::string words;  // as a workload has them. They are empty if it has no such way to sample.
};

struct Resources {
  Table<VkDeviceMemory, Copyable> memories;
  Table<VkBuffer, Buffer> buffers;
  Table<VkBufferView, BufferRange> bufferViews;
  Table<VkImage, Image> images;
  Table<VkImageView, ImageView> imageViews;
  Table<VkSampler, Sampler> samplers;
};

}  // namespace pyro::layer
