// The functions of whatever lies below this layer: another layer, or the driver.
#pragma once

#include <string>

#include "layer/newer_vulkan.hpp"

namespace pyro::layer {

// NOLINTBEGIN(readability-identifier-naming): they keep the names that Vulkan gives them.
struct Next {
  PFN_vkGetInstanceProcAddr instanceLookup;
  PFN_vkGetDeviceProcAddr deviceLookup;
  VkInstance instance;
  VkDevice device;

  // A function that came from an extension may be there only under that extension's name. The
  // functions of an instance's extension, such as debug labels, may be known only to the instance.
  PFN_vkVoidFunction find(const std::string& name) const {
    for (const char* ending : {"", "KHR", "EXT"}) {
      if (const auto found = deviceLookup(device, (name + ending).c_str())) return found;
    }
    // Some loaders crash if the instance is asked for any other while a device is being made.
    return name.find("DebugUtils") == std::string::npos ? nullptr
                                                        : instanceLookup(instance, name.c_str());
  }

#define OF_TYPE(Type, name) Type name = reinterpret_cast<Type>(find(#name));
#define FUNCTION(name) OF_TYPE(PFN_##name, name)
#define OF_INSTANCE(name) \
  PFN_##name name = reinterpret_cast<PFN_##name>(instanceLookup(instance, #name));
  OF_INSTANCE(vkGetPhysicalDeviceImageFormatProperties)
  OF_INSTANCE(vkGetPhysicalDeviceMemoryProperties)
  OF_INSTANCE(vkGetPhysicalDeviceProperties)
  OF_INSTANCE(vkGetPhysicalDeviceQueueFamilyProperties)

  FUNCTION(vkAllocateCommandBuffers)
  FUNCTION(vkAllocateDescriptorSets)
  FUNCTION(vkAllocateMemory)
  FUNCTION(vkBeginCommandBuffer)
  FUNCTION(vkBindBufferMemory)
  FUNCTION(vkBindBufferMemory2)
  FUNCTION(vkBindImageMemory)
  FUNCTION(vkBindImageMemory2)
  FUNCTION(vkCmdBeginDebugUtilsLabelEXT)
  FUNCTION(vkCmdBindDescriptorSets)
  FUNCTION(vkCmdBindPipeline)
  FUNCTION(vkCmdCopyBuffer)
  FUNCTION(vkCmdCopyImageToBuffer)
  FUNCTION(vkCmdCopyQueryPoolResults)
  FUNCTION(vkCmdDispatch)
  FUNCTION(vkCmdDispatchBase)
  FUNCTION(vkCmdDispatchIndirect)
  FUNCTION(vkCmdEndDebugUtilsLabelEXT)
  FUNCTION(vkCmdExecuteCommands)
  FUNCTION(vkCmdFillBuffer)
  FUNCTION(vkCmdPipelineBarrier)
  FUNCTION(vkCmdPipelineBarrier2)
  FUNCTION(vkCmdPushConstants)
  FUNCTION(vkCmdResetQueryPool)
  FUNCTION(vkCmdWriteTimestamp)
  FUNCTION(vkCreateBuffer)
  FUNCTION(vkCreateBufferView)
  FUNCTION(vkCreateCommandPool)
  FUNCTION(vkCreateComputePipelines)
  FUNCTION(vkCreateDescriptorSetLayout)
  FUNCTION(vkCreateDescriptorUpdateTemplate)
  FUNCTION(vkCreateFence)
  FUNCTION(vkCreateImage)
  FUNCTION(vkCreateImageView)
  FUNCTION(vkCreatePipelineLayout)
  FUNCTION(vkCreateQueryPool)
  FUNCTION(vkCreateSampler)
  FUNCTION(vkCreateShaderModule)
  FUNCTION(vkDestroyBuffer)
  FUNCTION(vkDestroyBufferView)
  FUNCTION(vkDestroyCommandPool)
  FUNCTION(vkDestroyDescriptorPool)
  FUNCTION(vkDestroyDescriptorSetLayout)
  FUNCTION(vkDestroyDescriptorUpdateTemplate)
  FUNCTION(vkDestroyDevice)
  FUNCTION(vkDestroyFence)
  FUNCTION(vkDestroyImage)
  FUNCTION(vkDestroyImageView)
  FUNCTION(vkDestroyPipeline)
  FUNCTION(vkDestroyPipelineLayout)
  FUNCTION(vkDestroyQueryPool)
  FUNCTION(vkDestroySampler)
  FUNCTION(vkDestroyShaderModule)
  FUNCTION(vkDeviceWaitIdle)
  FUNCTION(vkEndCommandBuffer)
  FUNCTION(vkFreeCommandBuffers)
  FUNCTION(vkFreeDescriptorSets)
  FUNCTION(vkFreeMemory)
  FUNCTION(vkGetBufferDeviceAddress)
  FUNCTION(vkGetBufferMemoryRequirements)
  FUNCTION(vkGetDeviceBufferMemoryRequirements)
  FUNCTION(vkGetDeviceImageMemoryRequirements)
  FUNCTION(vkGetDeviceQueue)
  FUNCTION(vkGetDeviceQueue2)
  FUNCTION(vkGetFenceStatus)
  FUNCTION(vkGetSemaphoreCounterValue)
  FUNCTION(vkMapMemory)
  FUNCTION(vkQueueBeginDebugUtilsLabelEXT)
  FUNCTION(vkQueueEndDebugUtilsLabelEXT)
  FUNCTION(vkQueueSubmit)
  FUNCTION(vkQueueSubmit2)
  FUNCTION(vkQueueWaitIdle)
  FUNCTION(vkResetCommandBuffer)
  FUNCTION(vkResetDescriptorPool)
  FUNCTION(vkResetFences)
  FUNCTION(vkSetDebugUtilsObjectNameEXT)
  FUNCTION(vkUpdateDescriptorSets)
  FUNCTION(vkUpdateDescriptorSetWithTemplate)
  FUNCTION(vkWaitForFences)
  FUNCTION(vkWaitSemaphores)

  OF_TYPE(newer::CreateShaders, vkCreateShadersEXT)
  OF_TYPE(newer::DestroyShader, vkDestroyShaderEXT)
  OF_TYPE(newer::CmdBindShaders, vkCmdBindShadersEXT)
  OF_TYPE(newer::CmdWith<newer::BindDescriptorSetsInfo>, vkCmdBindDescriptorSets2)
  OF_TYPE(newer::CmdWith<newer::PushConstantsInfo>, vkCmdPushConstants2)
  OF_TYPE(newer::CmdWith<newer::PushDescriptorSetInfo>, vkCmdPushDescriptorSet2)
  OF_TYPE(newer::CmdWith<newer::PushWithTemplateInfo>, vkCmdPushDescriptorSetWithTemplate2)
  OF_TYPE(PFN_vkCmdPushDescriptorSetKHR, vkCmdPushDescriptorSet)
  OF_TYPE(PFN_vkCmdPushDescriptorSetWithTemplateKHR, vkCmdPushDescriptorSetWithTemplate)
#undef OF_INSTANCE
#undef FUNCTION
#undef OF_TYPE
};
// NOLINTEND(readability-identifier-naming)

// The structure of this type in a pNext chain, or null.
template <class T>
const T* findInChain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link && link->sType != type) link = link->pNext;
  return reinterpret_cast<const T*>(link);
}

}  // namespace pyro::layer
