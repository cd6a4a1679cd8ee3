#include "gpu/features.hpp"

namespace pyro::gpu {

Context::Context(DeviceOptions requested)
    : options(std::move(requested)),
      instance(options.validate),
      info(chooseDevice(instance.devices(), options)),
      physical(instance.physicalDevices().at(static_cast<size_t>(info.index))),
      queueChoice(chooseQueue(physical)) {
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);

  std::vector<const char*> extensions;
  const auto enable = [&](const char* name) {
    if (!info.has(name)) return false;
    extensions.push_back(name);
    return true;
  };
  enable("VK_KHR_portability_subset");
  hasBudget = enable(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  hasStatistics = enable(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);

  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pipelineExecutableInfo = VK_TRUE};
  Features offered(physical);
  Features enabled;
  const auto flags = enabled.forShaders();
  for (size_t i = 0; i < flags.size(); ++i)
    *std::get<2>(flags[i]) = *std::get<2>(offered.forShaders()[i]);
  enabled.of10.features.sparseBinding = info.limits.sparseBinding;
  enabled.of12.samplerFilterMinmax = info.limits.minMaxSamplers;
  if (hasStatistics) enabled.of12.pNext = &statistics;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = queueChoice.family,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
  const VkDeviceCreateInfo deviceInfo{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &enabled.of10,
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
