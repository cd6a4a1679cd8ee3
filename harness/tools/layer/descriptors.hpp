// What the program has put into its descriptor sets.
#pragma once

#include <span>
#include <vector>

#include "layer/resources.hpp"

namespace pyro::layer {

struct Descriptor {
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_MAX_ENUM;
  BufferRange range{};
  std::weak_ptr<ImageView> view{};
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  std::shared_ptr<Sampler> sampler{};
};

struct SetLayout {
  struct Binding {
    VkDescriptorType type;
    uint32_t count;
    bool mayBePartial;  // Elements that the shader does not reach may be stale.
    std::vector<std::shared_ptr<Sampler>> immutableSamplers{};
  };

  std::map<uint32_t, Binding> bindings;
};

struct PipelineLayout {
  std::vector<std::shared_ptr<SetLayout>> sets;
};

struct UpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  VkPipelineBindPoint bindPoint;
};

// One binding of a set, as it is at some moment.
struct Contents {
  std::vector<Descriptor> elements{};  // as far as the last one that was written
  uint64_t version = 0;
};

// A set may be updated on one thread while another records a dispatch with it.
class DescriptorSet {
 public:
  DescriptorSet(std::shared_ptr<SetLayout> layout, VkDescriptorPool pool)
      : layout_(std::move(layout)), pool_(pool) {}

  const std::shared_ptr<SetLayout>& layout() const { return layout_; }
  VkDescriptorPool pool() const { return pool_; }
  Contents contentsOf(uint32_t binding) const;
  uint64_t versionOf(uint32_t binding) const;

  void write(const VkWriteDescriptorSet& write, const Resources& resources);
  void write(const UpdateTemplate& update, const void* data, const Resources& resources);
  void copy(const VkCopyDescriptorSet& copy, const DescriptorSet& source);

 private:
  // The binding and the element of each of `count` descriptors. As in Vulkan, those that do not fit
  // into one binding go on in the next.
  std::vector<std::pair<uint32_t, uint32_t>> placesFrom(uint32_t binding, uint32_t element,
                                                        uint32_t count) const;
  void put(std::pair<uint32_t, uint32_t> place, Descriptor descriptor);
  // `data` has what a template has: the infos of the type, `stride` bytes apart.
  void write(const VkDescriptorUpdateTemplateEntry& entry, const void* data,
             const Resources& resources);

  std::shared_ptr<SetLayout> layout_;
  VkDescriptorPool pool_;
  mutable std::mutex mutex_;
  std::map<uint32_t, Contents> bindings_;
};

struct Descriptors {
  Table<VkDescriptorSetLayout, SetLayout> setLayouts;
  Table<VkPipelineLayout, PipelineLayout> pipelineLayouts;
  Table<VkDescriptorUpdateTemplate, UpdateTemplate> templates;
  Table<VkDescriptorSet, DescriptorSet> sets;
};

bool isDynamic(VkDescriptorType type);

}  // namespace pyro::layer
