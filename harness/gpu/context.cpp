#include "gpu/vulkan.hpp"

namespace pyro::gpu {

Context::Context(DeviceOptions requested)
    : options(std::move(requested)),
      instance(options.validate),
      info(chooseDevice(instance.devices(), options)),
      physical(instance.physicalDevices().at(static_cast<size_t>(info.index))),
      queueChoice(chooseQueue(physical)) {
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  VkPhysicalDeviceProperties properties{};
  vkGetPhysicalDeviceProperties(physical, &properties);
  nanosecondsPerTick = properties.limits.timestampPeriod;

  std::vector<const char*> extensions;
  const auto enable = [&](const char* name) {
    if (!hasExtension(physical, name)) return false;
    extensions.push_back(name);
    return true;
  };
  enable("VK_KHR_portability_subset");
  hasBudget = enable(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  hasStatistics = enable(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);

  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pipelineExecutableInfo = VK_TRUE};
  VkPhysicalDeviceVulkan12Features features12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = hasStatistics ? &statistics : nullptr,
      .shaderFloat16 = info.fp16Arithmetic,
      .samplerFilterMinmax = info.limits.minMaxSamplers};
  const VkPhysicalDeviceVulkan11Features features11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
      .pNext = &features12,
      .storageBuffer16BitAccess = info.whyNoFp16.empty()};
  // The user's shaders may need these.
  VkPhysicalDeviceFeatures offered{};
  vkGetPhysicalDeviceFeatures(physical, &offered);
  const VkPhysicalDeviceFeatures features{
      .shaderStorageImageExtendedFormats = info.whyNoFp16.empty(),
      .shaderStorageImageWriteWithoutFormat = offered.shaderStorageImageWriteWithoutFormat,
      .shaderFloat64 = offered.shaderFloat64,
      .shaderInt64 = offered.shaderInt64,
      .shaderInt16 = offered.shaderInt16,
      .sparseBinding = info.limits.sparseBinding};

  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = queueChoice.family,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
  const VkDeviceCreateInfo deviceInfo{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features11,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queueInfo,
      .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data(),
      .pEnabledFeatures = &features};
  check(vkCreateDevice(physical, &deviceInfo, nullptr, &device), "open " + info.name);
  vkGetDeviceQueue(device, queueChoice.family, 0, &queue);
}

Context::~Context() {
  if (!abandoned) vkDestroyDevice(device, nullptr);
}

}  // namespace pyro::gpu
