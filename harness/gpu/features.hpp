// Internal to gpu/.
#pragma once

#include <tuple>

#include "gpu/vulkan.hpp"

namespace pyro::gpu {

// The features of Vulkan 1.2, chained for a query or for opening a device.
struct Features {
  // All are off.
  Features() = default;
  // Those that it offers.
  explicit Features(VkPhysicalDevice device) { vkGetPhysicalDeviceFeatures2(device, &of10); }
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  // Each that a user's shader may need: its SPIR-V capability or else -1, its name, and its flag.
  std::vector<std::tuple<int, const char*, VkBool32*>> forShaders();

  VkPhysicalDeviceVulkan12Features of12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features of11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                        &of12};
  VkPhysicalDeviceFeatures2 of10{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &of11};
};

}  // namespace pyro::gpu
