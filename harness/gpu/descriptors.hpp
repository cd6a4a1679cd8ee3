#pragma once

// Internal to gpu/.

#include "gpu/pipelines.hpp"

namespace pyro::gpu {

// Writes the descriptor sets of the dispatches in one submission.
class Descriptors {
 public:
  explicit Descriptors(const Context& context);

  // If this is false, the submission must end, and release() be called.
  bool hasRoomFor(const frame::Dispatch& dispatch, const Pipeline& pipeline) const;
  // The list is valid until the next call.
  const std::vector<VkDescriptorSet>& setsFor(const frame::Dispatch& dispatch,
                                              const Pipeline& pipeline);
  void release();

 private:
  // What one descriptor points to. Its kind decides which member counts.
  struct Target {
    VkDescriptorImageInfo image{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo buffer{};
    VkBufferView texels = VK_NULL_HANDLE;
  };

  Target targetOf(const frame::Binding& binding, const shader::Declaration& declared,
                  const frame::Dispatch& dispatch);
  VkBufferView texelViewFor(const frame::Buffer& buffer, const shader::Declaration& declared,
                            const frame::Dispatch& dispatch);
  VkSampler samplerFor(frame::Sampling sampling);

  const Context& context_;
  std::map<frame::Sampling, Owned<VkSampler>> samplers_;
  std::vector<Owned<VkBufferView>> texelViews_;
  Owned<VkDescriptorPool> pool_;
  // These three are members so that a dispatch allocates nothing.
  std::vector<VkDescriptorSet> sets_;
  std::vector<Target> targets_;
  std::vector<VkWriteDescriptorSet> writes_;
  size_t usedSets_ = 0;
  size_t usedDescriptors_ = 0;
};

}  // namespace pyro::gpu
