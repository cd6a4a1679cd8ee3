// The program's buffers, images and samplers. Each table holds the only lasting reference to its
// entries, so a weak_ptr tells whether the program has destroyed an object.
#pragma once

#include <atomic>
#include <map>

#include "layer/next.hpp"
#include "layer/table.hpp"

namespace pyro::layer {

// No two objects of a process get the same one, as they may get the same handle.
uint64_t newId();

struct Memory {
  uint64_t id = newId();
};

struct Buffer {
  VkBuffer handle;
  VkDeviceSize bytes;
  bool canBeCopied;
  // Buffers that lie in one memory may overlap. A sparse buffer counts as a memory of its own.
  uint64_t memory = newId();
  VkDeviceSize memoryOffset = 0;
  std::atomic<VkDeviceAddress> address = 0;
};

struct Image {
  VkImage handle;
  VkImageCreateInfo info;  // without its pointers
  uint64_t id = newId();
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
  Table<VkDeviceMemory, Memory> memories;
  Table<VkBuffer, Buffer> buffers;
  Table<VkBufferView, BufferRange> bufferViews;
  Table<VkImage, Image> images;
  Table<VkImageView, ImageView> imageViews;
  Table<VkSampler, Sampler> samplers;
};

}  // namespace pyro::layer
