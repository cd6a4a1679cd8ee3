// Keeps each command buffer's ComputeState.

#include <algorithm>

#include "layer/hooks.hpp"

namespace pyro::layer {
namespace {

void noteSets(CommandBuffer& commands, uint32_t first, std::span<const VkDescriptorSet> sets,
              std::span<const uint32_t> offsets) {
  for (VkDescriptorSet handle : sets) {
    BoundSet& bound =
        commands.state.sets[first++] = {commands.device.descriptors.sets.find(handle)};
    if (!bound.set) continue;
    for (const auto& [number, binding] : bound.set->layout()->bindings) {
      if (!isDynamic(binding.type)) continue;
      const auto own = offsets.first(std::min<size_t>(binding.count, offsets.size()));
      bound.dynamicOffsets[number] = {own.begin(), own.end()};
      offsets = offsets.subspan(own.size());
    }
  }
}

// A push changes only the descriptors that it names. A snapshot may hold the earlier set, which
// must therefore stay as it is.
DescriptorSet* pushedSet(CommandBuffer& commands, VkPipelineLayout handle, uint32_t number) {
  const auto layout = commands.device.descriptors.pipelineLayouts.find(handle);
  if (!layout || number >= layout->sets.size() || !layout->sets[number]) return nullptr;
  BoundSet& bound = commands.state.sets[number];
  const auto set = std::make_shared<DescriptorSet>(layout->sets[number], nullptr);
  for (const auto& [binding, declared] : set->layout()->bindings) {
    if (bound.isPushed)
      set->copy({.srcBinding = binding, .dstBinding = binding, .descriptorCount = declared.count},
                *bound.set);
  }
  bound = {set, {}, true};
  return set.get();
}

void noteWrites(CommandBuffer& commands, VkPipelineLayout layout, uint32_t number,
                std::span<const VkWriteDescriptorSet> writes) {
  DescriptorSet* set = pushedSet(commands, layout, number);
  if (!set) return;
  for (const VkWriteDescriptorSet& write : writes) set->write(write, commands.device.resources);
}

void noteTemplate(CommandBuffer& commands, VkDescriptorUpdateTemplate how, VkPipelineLayout layout,
                  uint32_t number, const void* data) {
  const auto update = commands.device.descriptors.templates.find(how);
  if (!update || update->bindPoint != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  if (DescriptorSet* set = pushedSet(commands, layout, number))
    set->write(*update, data, commands.device.resources);
}

bool includesCompute(VkShaderStageFlags stages) {
  return (stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
}

void noteConstants(CommandBuffer& commands, VkShaderStageFlags stages, uint32_t offset,
                   uint32_t size, const void* values) {
  if (!includesCompute(stages)) return;
  std::vector<uint8_t>& pushed = commands.state.pushed;
  pushed.resize(std::max<size_t>(pushed.size(), offset + size));
  std::copy_n(static_cast<const uint8_t*>(values), size, pushed.begin() + offset);
}

void bindSets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
              uint32_t first, uint32_t count, const VkDescriptorSet* sets, uint32_t offsetCount,
              const uint32_t* offsets) {
  CommandBuffer& commands = commandsOf(handle);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
    noteSets(commands, first, {sets, count}, {offsets, offsetCount});
  commands.record(&Next::vkCmdBindDescriptorSets, point, layout, first, count, sets, offsetCount,
                  offsets);
}

void bindSets2(VkCommandBuffer handle, const newer::BindDescriptorSetsInfo* info) {
  CommandBuffer& commands = commandsOf(handle);
  if (includesCompute(info->stageFlags))
    noteSets(commands, info->firstSet, {info->pDescriptorSets, info->descriptorSetCount},
             {info->pDynamicOffsets, info->dynamicOffsetCount});
  commands.record(&Next::vkCmdBindDescriptorSets2, info);
}

void pushSet(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
             uint32_t set, uint32_t count, const VkWriteDescriptorSet* writes) {
  CommandBuffer& commands = commandsOf(handle);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) noteWrites(commands, layout, set, {writes, count});
  commands.record(&Next::vkCmdPushDescriptorSet, point, layout, set, count, writes);
}

void pushSet2(VkCommandBuffer handle, const newer::PushDescriptorSetInfo* info) {
  CommandBuffer& commands = commandsOf(handle);
  if (includesCompute(info->stageFlags))
    noteWrites(commands, info->layout, info->set,
               {info->pDescriptorWrites, info->descriptorWriteCount});
  commands.record(&Next::vkCmdPushDescriptorSet2, info);
}

void pushWithTemplate(VkCommandBuffer handle, VkDescriptorUpdateTemplate how,
                      VkPipelineLayout layout, uint32_t set, const void* data) {
  CommandBuffer& commands = commandsOf(handle);
  noteTemplate(commands, how, layout, set, data);
  commands.record(&Next::vkCmdPushDescriptorSetWithTemplate, how, layout, set, data);
}

void pushWithTemplate2(VkCommandBuffer handle, const newer::PushWithTemplateInfo* info) {
  CommandBuffer& commands = commandsOf(handle);
  noteTemplate(commands, info->descriptorUpdateTemplate, info->layout, info->set, info->pData);
  commands.record(&Next::vkCmdPushDescriptorSetWithTemplate2, info);
}

void pushConstants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                   uint32_t offset, uint32_t size, const void* values) {
  CommandBuffer& commands = commandsOf(handle);
  noteConstants(commands, stages, offset, size, values);
  commands.record(&Next::vkCmdPushConstants, layout, stages, offset, size, values);
}

void pushConstants2(VkCommandBuffer handle, const newer::PushConstantsInfo* info) {
  CommandBuffer& commands = commandsOf(handle);
  noteConstants(commands, info->stageFlags, info->offset, info->size, info->pValues);
  commands.record(&Next::vkCmdPushConstants2, info);
}

}  // namespace

Hooks bindingHooks() {
  return {
      hook("vkCmdBindDescriptorSets", bindSets),
      hook("vkCmdBindDescriptorSets2", bindSets2),
      hook("vkCmdPushDescriptorSet", pushSet),
      hook("vkCmdPushDescriptorSet2", pushSet2),
      hook("vkCmdPushDescriptorSetWithTemplate", pushWithTemplate),
      hook("vkCmdPushDescriptorSetWithTemplate2", pushWithTemplate2),
      hook("vkCmdPushConstants", pushConstants),
      hook("vkCmdPushConstants2", pushConstants2),
  };
}

}  // namespace pyro::layer
