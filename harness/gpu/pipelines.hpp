#pragma once

// Internal to gpu/.

#include <array>
#include <map>
#include <tuple>

#include "gpu/shader.hpp"
#include "gpu/timing.hpp"
#include "gpu/vulkan.hpp"

namespace pyro::gpu {

struct Pipeline {
  const Shader* shader = nullptr;
  Owned<VkDescriptorSetLayout> setLayout;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;
  KernelUsage usage;
};

// Compiles each specialization once, and binds resources to it.
class Pipelines {
 public:
  static constexpr uint32_t maxSets = 1024;

  explicit Pipelines(const Context& context);

  const Pipeline& pipelineFor(const Dispatch& dispatch, const Tuning& tuning);
  // Checks the dispatch against what the shader declares. At most maxSets between two releases.
  VkDescriptorSet bind(const Pipeline& pipeline, const Dispatch& dispatch);
  void releaseSets();

 private:
  using Constants = std::array<int32_t, 32>;

  // Of the storage images that are bound, which the shader is changed to match.
  using Formats = std::vector<Format>;

  Pipeline compile(const Dispatch& dispatch, const Constants& constants) const;
  VkSampler samplerFor(Sampling sampling);

  const Context& context_;
  std::map<std::tuple<const Shader*, Constants, Formats>, Pipeline> pipelines_;
  std::map<Sampling, Owned<VkSampler>> samplers_;
  Owned<VkDescriptorPool> pool_;
};

}  // namespace pyro::gpu
