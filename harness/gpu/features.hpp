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

  // Turns on what meets these needs of shaders, as far as the device offers it.
  void enableFor(const std::set<std::string>& needs, const Features& offered);
  // The needs that cannot be met, each with a feature or an extension that would do.
  std::map<std::string, std::string> lacking() const;
  // Whether there is any rule for the need.
  static bool knows(std::string_view need);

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

  VkPhysicalDeviceRobustness2FeaturesEXT& robustness() {
    return part<VkPhysicalDeviceRobustness2FeaturesEXT>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
  }
  VkPhysicalDevicePipelineRobustnessFeaturesEXT& pipelineRobustness() {
    return part<VkPhysicalDevicePipelineRobustnessFeaturesEXT>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT);
  }
  VkPhysicalDeviceSubgroupSizeControlFeatures& subgroupSizes() {
    return part<VkPhysicalDeviceSubgroupSizeControlFeatures>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES);
  }
  VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures& zeroedSharedMemory() {
    return part<VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES);
  }

  std::set<std::string, std::less<>> extensions;

 private:
  struct Rule;
  struct Properties {
    VkPhysicalDeviceVulkan12Properties of12{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan11Properties of11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                            &of12};
  };

  static const std::vector<Rule>& rules();
  bool has(std::string_view extension) const;
  bool meets(const Rule& rule) const;
  std::byte* bytesOf(VkStructureType type, size_t size);

  std::map<VkStructureType, std::vector<std::byte>> structs_;
  Properties properties_;
  bool has13_ = false;
};

}  // namespace pyro::gpu
