// The parts of Vulkan 1.4 and of VK_EXT_shader_object that Debian 12's headers lack.
#pragma once

#include <vulkan/vulkan.h>

namespace pyro::layer::newer {

using Shader = struct ShaderObject*;
inline constexpr auto shaderObjectType = static_cast<VkObjectType>(1000482000);
inline constexpr auto bufferUsage2Type = static_cast<VkStructureType>(1000470006);
inline constexpr uint32_t spirvCodeType = 1;

struct ShaderCreateInfo {
  VkStructureType sType;
  const void* pNext;
  VkFlags flags;
  VkShaderStageFlagBits stage;
  VkShaderStageFlags nextStage;
  uint32_t codeType;
  size_t codeSize;
  const void* pCode;
  const char* pName;
  uint32_t setLayoutCount;
  const VkDescriptorSetLayout* pSetLayouts;
  uint32_t pushConstantRangeCount;
  const VkPushConstantRange* pPushConstantRanges;
  const VkSpecializationInfo* pSpecializationInfo;
};

struct BindDescriptorSetsInfo {
  VkStructureType sType;
  const void* pNext;
  VkShaderStageFlags stageFlags;
  VkPipelineLayout layout;
  uint32_t firstSet;
  uint32_t descriptorSetCount;
  const VkDescriptorSet* pDescriptorSets;
  uint32_t dynamicOffsetCount;
  const uint32_t* pDynamicOffsets;
};

struct PushConstantsInfo {
  VkStructureType sType;
  const void* pNext;
  VkPipelineLayout layout;
  VkShaderStageFlags stageFlags;
  uint32_t offset;
  uint32_t size;
  const void* pValues;
};

struct PushDescriptorSetInfo {
  VkStructureType sType;
  const void* pNext;
  VkShaderStageFlags stageFlags;
  VkPipelineLayout layout;
  uint32_t set;
  uint32_t descriptorWriteCount;
  const VkWriteDescriptorSet* pDescriptorWrites;
};

struct PushWithTemplateInfo {
  VkStructureType sType;
  const void* pNext;
  VkDescriptorUpdateTemplate descriptorUpdateTemplate;
  VkPipelineLayout layout;
  uint32_t set;
  const void* pData;
};

struct BufferUsage2 {
  VkStructureType sType;
  const void* pNext;
  uint64_t usage;
};

using CreateShaders = VkResult (*)(VkDevice, uint32_t, const ShaderCreateInfo*,
                                   const VkAllocationCallbacks*, Shader*);
using DestroyShader = void (*)(VkDevice, Shader, const VkAllocationCallbacks*);
using CmdBindShaders = void (*)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits*,
                                const Shader*);
template <class Info>
using CmdWith = void (*)(VkCommandBuffer, const Info*);

}  // namespace pyro::layer::newer
