#pragma once

#include "layer/copier.hpp"
#include "layer/queues.hpp"

namespace pyro::layer {

// Vulkan has about 400 commands, with those of all its extensions.
inline constexpr size_t mostRelays = 640;

// All that the layer knows of one VkDevice.
struct Device {
  Next next;
  VkPhysicalDevice physical;
  std::vector<VkQueueFamilyProperties> families;
  bool isRobust;
  bool hasImagelessFramebuffers;

  Spool spool{};
  Kernels kernels{spool};
  Resources resources{};
  Descriptors descriptors{};
  Table<VkCommandPool, CommandPool> commandPools{};
  PagePool pages{next, physical};
  Copier copier{spool.copying()};
  Queues queues{*this};
  // The functions below for the commands of relay.cpp, each of which is found at its first use.
  std::array<std::atomic<PFN_vkVoidFunction>, mostRelays> relayed{};
};

// Of a device or of one of its queues.
Device& deviceOf(const void* handle);

}  // namespace pyro::layer
