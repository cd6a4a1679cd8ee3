#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>

#include "gpu/features.hpp"
#include "gpu/vulkan.hpp"

namespace pyro::gpu {
namespace {

// It also fills in a chain of structs for other properties.
VkPhysicalDeviceProperties readProperties(VkPhysicalDevice device, void* chain) {
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, chain};
  vkGetPhysicalDeviceProperties2(device, &all);
  return all.properties;
}

DeviceType typeOf(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return DeviceType::discrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
      return DeviceType::integrated;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
      return DeviceType::virtualGpu;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      return DeviceType::software;
    default:
      return DeviceType::other;
  }
}

std::string uuidText(const VkPhysicalDeviceIDProperties& ids) {
  std::string text;
  for (size_t i = 0; i < VK_UUID_SIZE; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", ids.deviceUUID[i]);
  }
  return text;
}

bool supports(VkPhysicalDevice device, std::initializer_list<VkFormat> formats,
              VkFormatFeatureFlags feature) {
  return std::ranges::all_of(formats, [&](VkFormat format) {
    VkFormatProperties properties{};
    vkGetPhysicalDeviceFormatProperties(device, format, &properties);
    return (properties.optimalTilingFeatures & feature) != 0;
  });
}

std::string pciAddressOf(VkPhysicalDevice device, const DeviceInfo& info) {
  if (!info.has(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) return "";
  VkPhysicalDevicePCIBusInfoPropertiesEXT bus{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
  readProperties(device, &bus);
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", bus.pciDomain, bus.pciBus, bus.pciDevice,
                     bus.pciFunction);
}

int capped(uint32_t limit) {
  return static_cast<int>(std::min(limit, 1U << 20U));
}

// Only NVIDIA's and AMD's drivers tell. Too high a guess costs less than one that leaves some idle.
int processorsOf(VkPhysicalDevice device, const DeviceInfo& info) {
  constexpr uint32_t guess = 128;
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  if (info.has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) readProperties(device, &nvidia);
  if (info.has(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) readProperties(device, &amd);
  const uint32_t told = std::max(nvidia.shaderSMCount, amd.activeComputeUnitCount);
  return capped(told > 0 ? told : guess);
}

// Intel's GPUs give a thread half the registers of the others. AMD's before RDNA do so in a large
// group.
bool hasFewRegisters(VkPhysicalDevice device, const DeviceInfo& info) {
  constexpr int intel = 0x8086;
  if (!info.has(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) return info.vendorId == intel;
  VkPhysicalDeviceShaderCorePropertiesAMD core{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
  readProperties(device, &core);
  return core.vgprsPerSimd <= 256;
}

void readSubgroupSizes(VkPhysicalDevice device, DeviceInfo& info) {
  VkPhysicalDeviceSubgroupSizeControlProperties sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  readProperties(device, &sizes);
  if ((sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) return;
  info.subgroupSizes = {sizes.minSubgroupSize, sizes.maxSubgroupSize};
  info.mostSubgroups = sizes.maxComputeWorkgroupSubgroups;
}

void readFormats(VkPhysicalDevice device, bool hasMinMax, DeviceInfo& info) {
  for (const shader::NamedFormat& each : shader::imageFormats()) {
    VkFormatProperties properties{};
    vkGetPhysicalDeviceFormatProperties(device, vulkanFormatOf(each.format), &properties);
    if (hasMinMax &&
        (properties.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_MINMAX_BIT) != 0)
      info.minMaxFormats.insert(each.format);
    if ((properties.bufferFeatures & VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT) == 0)
      info.lackingTexels.emplace(each.format, false);
    if ((properties.bufferFeatures & VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT) == 0)
      info.lackingTexels.emplace(each.format, true);
  }
}

void readVulkan12(VkPhysicalDevice device, DeviceInfo& info) {
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES, &driver};
  VkPhysicalDeviceMaintenance3Properties sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES, &ids};
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, &sizes};
  const VkPhysicalDeviceLimits limits = readProperties(device, &subgroups).limits;
  Features features(device, info);

  info.uuid = uuidText(ids);
  info.subgroupSize = capped(subgroups.subgroupSize);
  // Not driverVersion: lavapipe gives 0.0.1 in every release.
  info.driver = std::string(driver.driverName) + " " + driver.driverInfo;

  const uint32_t* sides = limits.maxComputeWorkGroupSize;
  const uint32_t* counts = limits.maxComputeWorkGroupCount;
  info.limits = {
      .groupInvocations = capped(limits.maxComputeWorkGroupInvocations),
      .groupSize = {capped(sides[0]), capped(sides[1]), capped(sides[2])},
      .sharedBytes = capped(limits.maxComputeSharedMemorySize),
      .imageSide = capped(limits.maxImageDimension3D),
      .bufferRange = limits.maxStorageBufferRange,
      .allocationBytes = sizes.maxMemoryAllocationSize,
      .filterBits = capped(limits.subTexelPrecisionBits),
      .filtersFp32 = supports(device, {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R32_SFLOAT},
                              VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT),
      .minMaxSamplers =
          features.of12().samplerFilterMinmax &&
          supports(device, {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT},
                   VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_MINMAX_BIT),
      .sparseBinding = features.of10().sparseBinding && chooseQueue(device).bindsSparse,
      .flatImageSide = capped(limits.maxImageDimension2D),
      .groupCount = glm::min(glm::uvec3(counts[0], counts[1], counts[2]), uint32_t{INT32_MAX}),
      .uniformRange = limits.maxUniformBufferRange,
      .storageBuffers = capped(limits.maxPerStageDescriptorStorageBuffers),
      .storageImages = capped(limits.maxPerStageDescriptorStorageImages),
      .uniformBuffers = capped(limits.maxPerStageDescriptorUniformBuffers),
      .sampledImages = capped(limits.maxPerStageDescriptorSampledImages),
      .samplers = capped(limits.maxPerStageDescriptorSamplers),
      .descriptorSets = capped(limits.maxBoundDescriptorSets),
      .pushBytes = capped(limits.maxPushConstantsSize),
      .texelBufferElements = limits.maxTexelBufferElements,
      .layers = capped(limits.maxImageArrayLayers),
      .storageAlignment = limits.minStorageBufferOffsetAlignment,
      .uniformAlignment = limits.minUniformBufferOffsetAlignment,
      .texelAlignment = limits.minTexelBufferOffsetAlignment,
      .mirrorOnceSamplers = features.of12().samplerMirrorClampToEdge != VK_FALSE,
      .anisotropy =
          features.of10().samplerAnisotropy ? static_cast<int>(limits.maxSamplerAnisotropy) : 1,
      .extendedFormats = features.of10().shaderStorageImageExtendedFormats != VK_FALSE,
      .fewRegisters = hasFewRegisters(device, info)};
  info.lacking = features.lacking();
  info.hasRobustAccess =
      features.robustness().robustBufferAccess2 && features.robustness().robustImageAccess2;
  if (features.subgroupSizes().subgroupSizeControl) readSubgroupSizes(device, info);
  readFormats(device, features.of12().samplerFilterMinmax != VK_FALSE, info);
  if (!features.of11().storageBuffer16BitAccess)
    info.whyNoFp16 = "it lacks storageBuffer16BitAccess";
  if (!info.limits.extendedFormats) info.whyNoFp16 = "it lacks shaderStorageImageExtendedFormats";
  info.fp16Arithmetic = features.of12().shaderFloat16 != VK_FALSE;
}

}  // namespace

QueueChoice chooseQueue(VkPhysicalDevice device) {
  const auto families = enumerate<VkQueueFamilyProperties>([&](uint32_t* count, auto* items) {
    vkGetPhysicalDeviceQueueFamilyProperties(device, count, items);
  });
  for (uint32_t i = 0; i < families.size(); ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) && families[i].timestampValidBits > 0) {
      return {i, families[i].timestampValidBits,
              (families[i].queueFlags & VK_QUEUE_SPARSE_BINDING_BIT) != 0};
    }
  }
  return {};
}

DeviceInfo describeDevice(VkInstance instance, VkPhysicalDevice device, int index) {
  VkPhysicalDeviceProperties properties{};
  vkGetPhysicalDeviceProperties(device, &properties);
  const uint32_t version = properties.apiVersion;
  DeviceInfo info{.index = index,
                  .name = properties.deviceName,
                  .type = typeOf(properties.deviceType),
                  .vulkanVersion = fmt::format("{}.{}.{}", version >> 22U & 0x7FU,
                                               version >> 12U & 0x3FFU, version & 0xFFFU),

                  .vendorId = static_cast<int>(properties.vendorID),
                  .deviceId = static_cast<int>(properties.deviceID),
                  .heapBytes = largestLocalHeap(device),
                  .timestampBits = static_cast<int>(chooseQueue(device).timestampBits),
                  .nanosecondsPerTick = properties.limits.timestampPeriod,
                  .extensions = extensionsOf(device)};
  info.ownMemory = info.type == DeviceType::discrete;
  if (version < VK_API_VERSION_1_2) {
    info.whyUnusable = fmt::format("it has Vulkan {}, and 1.2 is needed", info.vulkanVersion);
    return info;
  }
  readVulkan12(device, info);
  if (info.has("VK_KHR_cooperative_matrix"))
    info.matrices = cooperativeMatricesOf(instance, device);
  info.memory = memoryRoomOf(device, info);
  info.pciAddress = pciAddressOf(device, info);
  if (!info.isSoftware()) info.processors = processorsOf(device, info);
  if (info.timestampBits == 0) info.whyUnusable = "no compute queue has timestamps";
  return info;
}

}  // namespace pyro::gpu
