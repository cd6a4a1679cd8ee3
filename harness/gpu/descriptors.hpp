#pragma once

// Internal to gpu/.

#include "gpu/pipelines.hpp"

namespace pyro::gpu {

// Writes descriptor sets, and keeps them for the dispatches that bind the same again.
class Descriptors {
 public:
  explicit Descriptors(const Context& context);

  // If this is false, the device must finish its work, and release() be called.
  bool hasRoomFor(const frame::Dispatch& dispatch, const Pipeline& pipeline) const;
  const std::vector<VkDescriptorSet>& setsFor(const frame::Dispatch& dispatch,
                                              const Pipeline& pipeline);
  void release();

 private:
  // No id is used twice, so the sets of a resource that has been freed are never found again.
  using Key = std::pair<const Pipeline*, std::vector<uint64_t>>;

  void write(VkDescriptorSet set, const shader::Declaration& declared, shader::Slot slot,
             const frame::Dispatch& dispatch);
  VkBufferView texelViewFor(const frame::Buffer& buffer, const shader::Declaration& declared,
                            const frame::Dispatch& dispatch);
  VkSampler samplerFor(frame::Sampling sampling);

  const Context& context_;
  std::map<uint64_t, Owned<VkSampler>> samplers_;  // by their keys
  std::vector<Owned<VkBufferView>> texelViews_;
  Owned<VkDescriptorPool> pool_;
  std::map<Key, std::vector<VkDescriptorSet>> written_;
  Key sought_;  // It is a member so that finding sets allocates nothing.
  size_t usedSets_ = 0;
  size_t usedDescriptors_ = 0;
};

}  // namespace pyro::gpu
