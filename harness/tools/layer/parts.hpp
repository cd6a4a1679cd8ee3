// The memory that one dispatch can reach, in parts that can be copied.
#pragma once

#include <stdexcept>

#include "layer/compute_state.hpp"
#include "layer/spool.hpp"

namespace pyro::layer {

struct Device;
struct Kernel;

// Why a dispatch cannot be copied, as a clause about its kernel.
class Refusal : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A range of a buffer, or what a view shows of an image.
struct Part {
  Json description;  // for the log
  VkDeviceSize bytes = 0;
  bool mayBeWritten = false;
  std::weak_ptr<Copyable> owner{};

  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;

  VkImage image = VK_NULL_HANDLE;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  VkImageSubresourceRange transitioned{};
  std::vector<VkBufferImageCopy> levels{};  // one after the other, from offset 0
  bool startsWithBlue = false;
};

// A binding of a set, as it was when the dispatch was recorded.
struct BindingVersion {
  std::shared_ptr<const DescriptorSet> set;
  uint32_t binding;
  uint64_t version;
};

struct Parts {
  std::vector<Part> all;
  // The rest of the snapshot's line in the log, which names the parts by their places.
  Json description;
  std::vector<BindingVersion> bindings;
};

// The object and its memory. It is empty if the program has destroyed any of them.
std::vector<std::shared_ptr<Copyable>> withMemory(const std::weak_ptr<Copyable>& object);

// Throws a Refusal.
Parts partsOf(const Device& device, const Kernel& kernel, const ComputeState& state,
              const Launch& launch);

}  // namespace pyro::layer
