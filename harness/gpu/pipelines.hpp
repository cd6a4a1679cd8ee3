#pragma once

// Internal to gpu/.

#include <map>
#include <tuple>

#include "frame/commands.hpp"
#include "gpu/timing.hpp"
#include "gpu/vulkan.hpp"

namespace pyro::gpu {

VkDescriptorType descriptorTypeOf(shader::Kind kind);

struct Pipeline {
  std::vector<Owned<VkDescriptorSetLayout>> setLayouts;  // from set 0 to the last one in use
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;
  KernelUsage usage;
};

// Compiles each specialization of a module once.
class Pipelines {
 public:
  explicit Pipelines(const Context& context) : context_(context) {}

  const Pipeline& pipelineFor(const frame::Dispatch& dispatch);
  bool has(const frame::Dispatch& dispatch) { return pipelines_.contains(keyOf(dispatch)); }
  // It compiles them on several threads. One that fails is left to fail where it is used.
  void compileAhead(const std::vector<const frame::Dispatch*>& dispatches);

 private:
  // The module, its constants, the formats of its storage images, and then the size of its group,
  // the bytes of its push constants, the size of its subgroups and the lengths of its arrays.
  using Key = std::tuple<const shader::Module*, std::vector<shader::Constant>,
                         std::vector<shader::Format>, std::vector<int>>;

  const Key& keyOf(const frame::Dispatch& dispatch);
  void createLayout(const frame::Dispatch& dispatch, Pipeline& pipeline) const;
  Pipeline compile(const frame::Dispatch& dispatch) const;

  const Context& context_;
  std::map<Key, Pipeline> pipelines_;
  Key sought_;  // It is a member so that finding a pipeline allocates nothing.
};

}  // namespace pyro::gpu
