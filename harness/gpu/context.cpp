#include "gpu/features.hpp"

namespace pyro::gpu {

Context::Context(DeviceOptions requested, const std::set<int>& capabilities)
    : options(std::move(requested)),
      instance(options.validate),
      info(chooseDevice(instance.devices(), options)),
      physical(instance.physicalDevices().at(static_cast<size_t>(info.index))),
      queueChoice(chooseQueue(physical)) {
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);

  Features offered(physical, info);
  Features enabled;
  enabled.enableFor(capabilities, offered);
  // A shader may need these four, though it declares no capability for them.
  enabled.of10().shaderStorageImageExtendedFormats = info.limits.extendedFormats;
  enabled.of12().scalarBlockLayout = offered.of12().scalarBlockLayout;
  enabled.of12().uniformBufferStandardLayout = offered.of12().uniformBufferStandardLayout;
  enabled.of12().shaderSubgroupExtendedTypes = offered.of12().shaderSubgroupExtendedTypes;
  enabled.of10().sparseBinding = info.limits.sparseBinding;
  enabled.of12().samplerFilterMinmax = info.limits.minMaxSamplers;

  const auto enable = [&](const char* name) {
    if (info.has(name)) enabled.extensions.insert(name);
    return info.has(name);
  };
  enable("VK_KHR_portability_subset");
  hasBudget = enable(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  hasStatistics = enable(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  if (hasStatistics) {
    enabled
        .part<VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)
        .pipelineExecutableInfo = VK_TRUE;
  }
  std::vector<const char*> extensions;
  extensions.reserve(enabled.extensions.size());
  for (const std::string& name : enabled.extensions) extensions.push_back(name.c_str());

  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = queueChoice.family,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
  const VkDeviceCreateInfo deviceInfo{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &enabled.chain(),
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queueInfo,
      .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(physical, &deviceInfo, nullptr, &device), "open " + info.name);
  vkGetDeviceQueue(device, queueChoice.family, 0, &queue);
}

Context::~Context() {
  if (!abandoned) vkDestroyDevice(device, nullptr);
}

}  // namespace pyro::gpu
