#include "gpu/features.hpp"

namespace pyro::gpu {

namespace {

// A shader may need these, though it declares no capability for them.
void enableUndeclared(Features& enabled, Features& offered) {
  using Of10 = VkPhysicalDeviceFeatures;
  for (const auto flag : {&Of10::shaderStorageImageExtendedFormats, &Of10::samplerAnisotropy,
                          &Of10::shaderUniformBufferArrayDynamicIndexing,
                          &Of10::shaderSampledImageArrayDynamicIndexing,
                          &Of10::shaderStorageBufferArrayDynamicIndexing,
                          &Of10::shaderStorageImageArrayDynamicIndexing})
    enabled.of10().*flag = offered.of10().*flag;
  using Of12 = VkPhysicalDeviceVulkan12Features;
  for (const auto flag : {&Of12::scalarBlockLayout, &Of12::uniformBufferStandardLayout,
                          &Of12::shaderSubgroupExtendedTypes, &Of12::subgroupBroadcastDynamicId,
                          &Of12::samplerFilterMinmax, &Of12::samplerMirrorClampToEdge})
    enabled.of12().*flag = offered.of12().*flag;
  if (enabled.of12().vulkanMemoryModel) {
    enabled.of12().vulkanMemoryModelDeviceScope = offered.of12().vulkanMemoryModelDeviceScope;
    enabled.of12().vulkanMemoryModelAvailabilityVisibilityChains =
        offered.of12().vulkanMemoryModelAvailabilityVisibilityChains;
  }
}

}  // namespace

Context::Context(DeviceOptions requested, const std::set<std::string>& needs)
    : options(std::move(requested)),
      instance(options.validate),
      info(chooseDevice(instance.devices(), options)),
      physical(instance.physicalDevices().at(static_cast<size_t>(info.index))),
      queueChoice(chooseQueue(physical)) {
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);

  Features offered(physical, info);
  Features enabled;
  enabled.enableFor(needs, offered);
  enableUndeclared(enabled, offered);
  enabled.of10().sparseBinding = info.limits.sparseBinding;
  hasAddresses = enabled.of12().bufferDeviceAddress != VK_FALSE;

  const auto enable = [&](const char* name) {
    if (info.has(name)) enabled.extensions.insert(name);
    return info.has(name);
  };
  enable("VK_KHR_portability_subset");
  if (enable(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) {
    enabled.subgroupSizes().subgroupSizeControl = offered.subgroupSizes().subgroupSizeControl;
    enabled.subgroupSizes().computeFullSubgroups = offered.subgroupSizes().computeFullSubgroups;
    hasFullSubgroups = offered.subgroupSizes().computeFullSubgroups != VK_FALSE;
  }
  if (enable(VK_KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY_EXTENSION_NAME))
    enabled.zeroedSharedMemory().shaderZeroInitializeWorkgroupMemory =
        offered.zeroedSharedMemory().shaderZeroInitializeWorkgroupMemory;
  if (needs.contains(std::string(shader::robustAccess)) && info.hasRobustAccess) {
    enable(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
    // Otherwise every shader of the process is robust.
    choosesRobustness = enable(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME);
    if (choosesRobustness) enabled.pipelineRobustness().pipelineRobustness = VK_TRUE;
    enabled.of10().robustBufferAccess = enabled.robustness().robustBufferAccess2 =
        enabled.robustness().robustImageAccess2 = !choosesRobustness;
  }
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
