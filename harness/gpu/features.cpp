#include "gpu/features.hpp"

#include <spirv_cross/spirv.hpp>

namespace pyro::gpu {

std::vector<std::tuple<int, const char*, VkBool32*>> Features::forShaders() {
  return {
      {spv::CapabilityFloat64, "shaderFloat64", &of10.features.shaderFloat64},
      {spv::CapabilityInt64, "shaderInt64", &of10.features.shaderInt64},
      {spv::CapabilityInt16, "shaderInt16", &of10.features.shaderInt16},
      {spv::CapabilityStorageImageExtendedFormats, "shaderStorageImageExtendedFormats",
       &of10.features.shaderStorageImageExtendedFormats},
      {spv::CapabilityStorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat",
       &of10.features.shaderStorageImageReadWithoutFormat},
      {spv::CapabilityStorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat",
       &of10.features.shaderStorageImageWriteWithoutFormat},
      {spv::CapabilityImageGatherExtended, "shaderImageGatherExtended",
       &of10.features.shaderImageGatherExtended},
      {spv::CapabilityStorageBuffer16BitAccess, "storageBuffer16BitAccess",
       &of11.storageBuffer16BitAccess},
      {spv::CapabilityUniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess",
       &of11.uniformAndStorageBuffer16BitAccess},
      {spv::CapabilityStoragePushConstant16, "storagePushConstant16", &of11.storagePushConstant16},
      {spv::CapabilityStorageBuffer8BitAccess, "storageBuffer8BitAccess",
       &of12.storageBuffer8BitAccess},
      {spv::CapabilityFloat16, "shaderFloat16", &of12.shaderFloat16},
      {spv::CapabilityInt8, "shaderInt8", &of12.shaderInt8},
      {spv::CapabilityInt64Atomics, "shaderBufferInt64Atomics", &of12.shaderBufferInt64Atomics},
      {spv::CapabilityVulkanMemoryModel, "vulkanMemoryModel", &of12.vulkanMemoryModel},
      {spv::CapabilityVulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope",
       &of12.vulkanMemoryModelDeviceScope},
      {-1, "scalarBlockLayout", &of12.scalarBlockLayout},
      {-1, "uniformBufferStandardLayout", &of12.uniformBufferStandardLayout},
      {-1, "shaderSubgroupExtendedTypes", &of12.shaderSubgroupExtendedTypes},
  };
}

}  // namespace pyro::gpu
