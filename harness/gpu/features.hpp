// Internal to gpu/.
#pragma once

#include <map>
#include <set>

#include "gpu/vulkan.hpp"

namespace pyro::gpu {

// The features and extensions of a device, either those that it offers or those to enable.
class Features {
 public:
  // All are off.
  Features();
  // Asks the device what it offers.
  Features(VkPhysicalDevice device, const DeviceInfo& info);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  // Turns on what these SPIR-V capabilities need, as far as the device offers it.
  void enableFor(const std::set<int>& capabilities, const Features& offered);
  // The capabilities that are not to be had, each with a feature or an extension that would do.
  std::map<int, std::string> lacking() const;

  // The struct of this type within the chain. It is added if it is new.
  template <class Struct>
  Struct& part(VkStructureType type) {
    return *reinterpret_cast<Struct*>(bytesOf(type, sizeof(Struct)));
  }
  VkPhysicalDeviceFeatures2& chain() {
    return part<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  }
  VkPhysicalDeviceFeatures& of10() { return chain().features; }
  VkPhysicalDeviceVulkan11Features& of11() {
    return part<VkPhysicalDeviceVulkan11Features>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  }
  VkPhysicalDeviceVulkan12Features& of12() {
    return part<VkPhysicalDeviceVulkan12Features>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  }

  std::set<std::string> extensions;

 private:
  struct Rule;

  static const std::vector<Rule>& rules();
  bool meets(const Rule& rule) const;
  std::byte* bytesOf(VkStructureType type, size_t size);

  std::map<VkStructureType, std::vector<std::byte>> structs_;
};

}  // namespace pyro::gpu
