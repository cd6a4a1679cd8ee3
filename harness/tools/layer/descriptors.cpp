#include "layer/descriptors.hpp"

#include <cstring>

#include "layer/hooks.hpp"

namespace pyro::layer {
namespace {

enum class Info { image, texels, buffer, other };

Info infoOf(VkDescriptorType type) {
  if (type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) return Info::image;
  if (type <= VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) return Info::texels;
  return type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC ? Info::buffer : Info::other;
}

// A template's data need not be aligned.
template <class T>
T valueAt(const char* data) {
  T value;
  std::memcpy(&value, data, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a handle.
  return value;
}

Descriptor descriptorAt(const char* data, VkDescriptorType type, const Resources& resources) {
  Descriptor descriptor{type};
  if (infoOf(type) == Info::image) {
    const auto info = valueAt<VkDescriptorImageInfo>(data);
    descriptor.view = resources.imageViews.find(info.imageView);
    descriptor.layout = info.imageLayout;
    descriptor.sampler = resources.samplers.find(info.sampler);
  } else if (infoOf(type) == Info::buffer) {
    const auto info = valueAt<VkDescriptorBufferInfo>(data);
    descriptor.range = {resources.buffers.find(info.buffer), info.offset, info.range};
  } else if (const auto view = resources.bufferViews.find(valueAt<VkBufferView>(data))) {
    descriptor.range = *view;
  }
  return descriptor;
}

VkResult createSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo* info,
                         const VkAllocationCallbacks* memory, VkDescriptorSetLayout* created) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkCreateDescriptorSetLayout(handle, info, memory, created);
  if (result != VK_SUCCESS) return result;
  const auto* flags = findInChain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  const auto layout = std::make_shared<SetLayout>();
  for (uint32_t i = 0; i < info->bindingCount; ++i) {
    const VkDescriptorSetLayoutBinding& each = info->pBindings[i];
    SetLayout::Binding binding{
        each.descriptorType, each.descriptorCount,
        flags && i < flags->bindingCount &&
            (flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT) != 0};
    if (each.descriptorType <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
        each.pImmutableSamplers) {
      for (VkSampler sampler : std::span(each.pImmutableSamplers, each.descriptorCount))
        binding.immutableSamplers.push_back(device.resources.samplers.find(sampler));
    }
    layout->bindings.emplace(each.binding, std::move(binding));
  }
  device.descriptors.setLayouts.put(*created, layout);
  return result;
}

VkResult createPipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo* info,
                              const VkAllocationCallbacks* memory, VkPipelineLayout* created) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkCreatePipelineLayout(handle, info, memory, created);
  if (result != VK_SUCCESS) return result;
  const auto layout = std::make_shared<PipelineLayout>();
  for (VkDescriptorSetLayout each : std::span(info->pSetLayouts, info->setLayoutCount))
    layout->sets.push_back(device.descriptors.setLayouts.find(each));
  device.descriptors.pipelineLayouts.put(*created, layout);
  return result;
}

VkResult createTemplate(VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo* info,
                        const VkAllocationCallbacks* memory, VkDescriptorUpdateTemplate* created) {
  Device& device = deviceOf(handle);
  const VkResult result =
      device.next.vkCreateDescriptorUpdateTemplate(handle, info, memory, created);
  const std::span entries(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  if (result == VK_SUCCESS)
    device.descriptors.templates.put(
        *created, std::make_shared<UpdateTemplate>(
                      UpdateTemplate{{entries.begin(), entries.end()}, info->pipelineBindPoint}));
  return result;
}

VkResult allocateSets(VkDevice handle, const VkDescriptorSetAllocateInfo* info,
                      VkDescriptorSet* sets) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkAllocateDescriptorSets(handle, info, sets);
  for (uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorSetCount; ++i) {
    if (const auto layout = device.descriptors.setLayouts.find(info->pSetLayouts[i]))
      device.descriptors.sets.put(sets[i],
                                  std::make_shared<DescriptorSet>(layout, info->descriptorPool));
  }
  return result;
}

VkResult freeSets(VkDevice handle, VkDescriptorPool pool, uint32_t count,
                  const VkDescriptorSet* sets) {
  Device& device = deviceOf(handle);
  for (VkDescriptorSet set : std::span(sets, count)) device.descriptors.sets.take(set);
  return device.next.vkFreeDescriptorSets(handle, pool, count, sets);
}

template <auto Function, class Last>
auto emptyPool(VkDevice handle, VkDescriptorPool pool, Last last) {
  Device& device = deviceOf(handle);
  device.descriptors.sets.eraseIf([&](const DescriptorSet& set) { return set.pool() == pool; });
  return (device.next.*Function)(handle, pool, last);
}

void updateSets(VkDevice handle, uint32_t writeCount, const VkWriteDescriptorSet* writes,
                uint32_t copyCount, const VkCopyDescriptorSet* copies) {
  Device& device = deviceOf(handle);
  const auto& sets = device.descriptors.sets;
  for (const VkWriteDescriptorSet& write : std::span(writes, writeCount)) {
    if (const auto set = sets.find(write.dstSet)) set->write(write, device.resources);
  }
  for (const VkCopyDescriptorSet& copy : std::span(copies, copyCount)) {
    const auto source = sets.find(copy.srcSet);
    if (const auto set = sets.find(copy.dstSet); set && source) set->copy(copy, *source);
  }
  device.next.vkUpdateDescriptorSets(handle, writeCount, writes, copyCount, copies);
}

void updateWithTemplate(VkDevice handle, VkDescriptorSet target, VkDescriptorUpdateTemplate how,
                        const void* data) {
  Device& device = deviceOf(handle);
  const auto set = device.descriptors.sets.find(target);
  if (const auto update = device.descriptors.templates.find(how); set && update)
    set->write(*update, data, device.resources);
  device.next.vkUpdateDescriptorSetWithTemplate(handle, target, how, data);
}

}  // namespace

bool isDynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

Contents DescriptorSet::contentsOf(uint32_t binding) const {
  const std::scoped_lock lock(mutex_);
  return bindings_.contains(binding) ? bindings_.at(binding) : Contents();
}

uint64_t DescriptorSet::versionOf(uint32_t binding) const {
  const std::scoped_lock lock(mutex_);
  return bindings_.contains(binding) ? bindings_.at(binding).version : 0;
}

std::vector<std::pair<uint32_t, uint32_t>> DescriptorSet::placesFrom(uint32_t binding,
                                                                     uint32_t element,
                                                                     uint32_t count) const {
  std::vector<std::pair<uint32_t, uint32_t>> places;
  const auto& all = layout_->bindings;
  for (auto each = all.lower_bound(binding); each != all.end() && places.size() < count; ++each) {
    for (; element < each->second.count && places.size() < count; ++element)
      places.emplace_back(each->first, element);
    element -= std::min(element, each->second.count);
  }
  return places;
}

void DescriptorSet::put(std::pair<uint32_t, uint32_t> place, Descriptor descriptor) {
  const std::scoped_lock lock(mutex_);
  Contents& contents = bindings_[place.first];
  if (contents.elements.size() <= place.second) contents.elements.resize(place.second + 1);
  contents.elements[place.second] = std::move(descriptor);
  ++contents.version;
}

void DescriptorSet::write(const VkDescriptorUpdateTemplateEntry& entry, const void* data,
                          const Resources& resources) {
  if (infoOf(entry.descriptorType) == Info::other) return;
  const char* info = static_cast<const char*>(data) + entry.offset;
  for (const auto& place :
       placesFrom(entry.dstBinding, entry.dstArrayElement, entry.descriptorCount)) {
    put(place, descriptorAt(info, entry.descriptorType, resources));
    info += entry.stride;
  }
}

void DescriptorSet::write(const VkWriteDescriptorSet& given, const Resources& resources) {
  const auto from = [&](const auto* infos) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the info of a texel buffer is a handle.
    constexpr size_t stride = sizeof(*infos);
    write({given.dstBinding, given.dstArrayElement, given.descriptorCount, given.descriptorType, 0,
           stride},
          infos, resources);
  };
  if (infoOf(given.descriptorType) == Info::image) from(given.pImageInfo);
  if (infoOf(given.descriptorType) == Info::texels) from(given.pTexelBufferView);
  if (infoOf(given.descriptorType) == Info::buffer) from(given.pBufferInfo);
}

void DescriptorSet::write(const UpdateTemplate& update, const void* data,
                          const Resources& resources) {
  for (const VkDescriptorUpdateTemplateEntry& entry : update.entries) write(entry, data, resources);
}

void DescriptorSet::copy(const VkCopyDescriptorSet& copy, const DescriptorSet& source) {
  const auto from = source.placesFrom(copy.srcBinding, copy.srcArrayElement, copy.descriptorCount);
  const auto to = placesFrom(copy.dstBinding, copy.dstArrayElement, copy.descriptorCount);
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    std::unique_lock lock(source.mutex_);
    const auto found = source.bindings_.find(from[i].first);
    const bool isWritten =
        found != source.bindings_.end() && from[i].second < found->second.elements.size();
    Descriptor descriptor = isWritten ? found->second.elements[from[i].second] : Descriptor();
    lock.unlock();
    put(to[i], std::move(descriptor));
  }
}

Hooks descriptorHooks() {
  return {
      hook("vkCreateDescriptorSetLayout", createSetLayout),
      hook("vkCreatePipelineLayout", createPipelineLayout),
      hook("vkCreateDescriptorUpdateTemplate", createTemplate),
      hook("vkAllocateDescriptorSets", allocateSets),
      hook("vkFreeDescriptorSets", freeSets),
      hook("vkResetDescriptorPool", emptyPool<&Next::vkResetDescriptorPool, VkFlags>),
      hook("vkDestroyDescriptorPool",
           emptyPool<&Next::vkDestroyDescriptorPool, const VkAllocationCallbacks*>),
      hook("vkUpdateDescriptorSets", updateSets),
      hook("vkUpdateDescriptorSetWithTemplate", updateWithTemplate),
      forgetting<&Device::descriptors, &Descriptors::setLayouts,
                 &Next::vkDestroyDescriptorSetLayout, VkDescriptorSetLayout>(
          "vkDestroyDescriptorSetLayout"),
      forgetting<&Device::descriptors, &Descriptors::pipelineLayouts,
                 &Next::vkDestroyPipelineLayout, VkPipelineLayout>("vkDestroyPipelineLayout"),
      forgetting<&Device::descriptors, &Descriptors::templates,
                 &Next::vkDestroyDescriptorUpdateTemplate, VkDescriptorUpdateTemplate>(
          "vkDestroyDescriptorUpdateTemplate"),
  };
}

}  // namespace pyro::layer
