#include "gpu/pipelines.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/spirv_edits.hpp"
#include "shared/params.h"

namespace pyro::gpu {
namespace {

VkDescriptorType descriptorType(BindingKind kind) {
  constexpr std::array types{
      VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
      VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,          VK_DESCRIPTOR_TYPE_SAMPLER};
  return types[static_cast<size_t>(kind)];
}

Owned<VkSampler> createSampler(const Context& context, Sampling sampling) {
  const Filter filter = sampling.filter;
  const VkSamplerAddressMode wrap =
      std::array{VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
                 VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT}[static_cast<size_t>(sampling.wrap)];
  const VkSamplerReductionModeCreateInfo reduction{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
      .reductionMode =
          filter == Filter::lowest ? VK_SAMPLER_REDUCTION_MODE_MIN : VK_SAMPLER_REDUCTION_MODE_MAX};
  const bool reduces = filter == Filter::lowest || filter == Filter::highest;
  const VkFilter kind = filter == Filter::nearest ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
  const VkSamplerCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .pNext = reduces && context.info.limits.minMaxSamplers ? &reduction : nullptr,
      .magFilter = kind,
      .minFilter = kind,
      .addressModeU = wrap,
      .addressModeV = wrap,
      .addressModeW = wrap};
  return create(context, vkCreateSampler, vkDestroySampler, info, "create a sampler");
}

Binding bindingAt(const Dispatch& dispatch, uint32_t slot) {
  return slot < dispatch.bindings.size() ? dispatch.bindings[slot] : Binding();
}

Words codeFor(const Dispatch& dispatch, glm::ivec3 group) {
  const Shader& shader = *dispatch.shader;
  Words code = shader.code;
  if (cellCount(shader.fixedGroup) > 0 && group != shader.fixedGroup) setGroupSize(code, group);
  for (const auto& [slot, declared] : shader.bindings) {
    const Binding bound = bindingAt(dispatch, slot);
    if (declared.kind == BindingKind::storageImage && bound.isImage &&
        bound.format != declared.format)
      setImageFormat(code, declared.variableId, bound.format);
  }
  return code;
}

KernelUsage readUsage(const Context& context, VkPipeline pipeline) {
  const VkPipelineExecutableInfoKHR executable{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
  const auto statistics = enumerate<VkPipelineExecutableStatisticKHR>(
      [&](uint32_t* count, auto* items) {
        vkGetPipelineExecutableStatisticsKHR(context.device, &executable, count, items);
      },
      {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  KernelUsage usage;
  for (const auto& statistic : statistics) {
    if (statistic.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR &&
        statistic.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR) {
      continue;
    }
    usage.note(statistic.name, static_cast<int>(statistic.value.i64));
  }
  return usage;
}

void requireBindingsWithin(const Limits& limits, const Shader& shader) {
  for (const auto& [kind, limit, name] :
       {std::tuple(BindingKind::storageBuffer, limits.storageBuffers, "StorageBuffers"),
        {BindingKind::storageImage, limits.storageImages, "StorageImages"}}) {
    int count = 0;
    for (const auto& binding : shader.bindings) count += binding.second.kind == kind;
    if (count > limit)
      throw DeviceError("{} binds {}, and maxPerStageDescriptor{} is {}", shader.fileName, count,
                        name, limit);
  }
}

}  // namespace

Pipelines::Pipelines(const Context& context) : context_(context) {
  std::vector<VkDescriptorPoolSize> sizes;
  for (const BindingKind kind :
       {BindingKind::uniformBuffer, BindingKind::storageBuffer, BindingKind::sampledImage,
        BindingKind::storageImage, BindingKind::texture, BindingKind::sampler}) {
    sizes.push_back({descriptorType(kind), maxSets * mostOfAKind});
  }
  const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = maxSets,
                                        .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                        .pPoolSizes = sizes.data()};
  pool_ = create(context, vkCreateDescriptorPool, vkDestroyDescriptorPool, info,
                 "create a descriptor pool");
}

const Pipeline& Pipelines::pipelineFor(const Dispatch& dispatch, const Tuning& tuning) {
  const Shader& shader = *dispatch.shader;
  Constants constants{tuning.group.x, tuning.group.y, tuning.group.z,
                      tuning.cells.x, tuning.cells.y, tuning.cells.z};
  constants[CONSTANT_PATH] = tuning.path;
  constants[CONSTANT_CAPACITY] = dispatch.capacity;
  constants[CONSTANT_RATIO] = dispatch.ratio;
  for (size_t id = CONSTANT_CAPACITY + 1; id < CONSTANT_RATIO; ++id) {
    // A switch that the shader does not have must not cost a second compilation.
    constants[id] = static_cast<int32_t>((dispatch.switches.bits & shader.constantIds) >> id & 1U);
  }
  Formats formats;
  for (const auto& [slot, declared] : shader.bindings) {
    if (declared.kind == BindingKind::storageImage)
      formats.push_back(bindingAt(dispatch, slot).format);
  }
  const auto key = std::tuple(&shader, constants, formats);
  auto found = pipelines_.find(key);
  if (found == pipelines_.end())
    found = pipelines_.emplace(key, compile(dispatch, constants)).first;
  return found->second;
}

Pipeline Pipelines::compile(const Dispatch& dispatch, const Constants& constants) const {
  const Shader& shader = *dispatch.shader;
  requireBindingsWithin(context_.info.limits, shader);
  const std::string action = "compile " + shader.fileName;
  Pipeline pipeline{&shader};
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const auto& [slot, declared] : shader.bindings) {
    bindings.push_back({slot, descriptorType(declared.kind), 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  const VkDescriptorSetLayoutCreateInfo setInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = static_cast<uint32_t>(bindings.size()),
      .pBindings = bindings.data()};
  pipeline.setLayout =
      create(context_, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, setInfo, action);
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Params::bytes)};
  const VkPipelineLayoutCreateInfo layoutInfo{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &pipeline.setLayout.get(),
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &range};
  pipeline.layout =
      create(context_, vkCreatePipelineLayout, vkDestroyPipelineLayout, layoutInfo, action);

  const Words code = codeFor(dispatch, {constants[0], constants[1], constants[2]});
  const VkShaderModuleCreateInfo moduleInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = code.size() * sizeof(uint32_t),
                                            .pCode = code.data()};
  const auto module =
      create(context_, vkCreateShaderModule, vkDestroyShaderModule, moduleInfo, action);
  std::vector<VkSpecializationMapEntry> entries;
  for (uint32_t id = 0; id < constants.size(); ++id) {
    if (shader.constantIds >> id & 1U) entries.push_back({id, id * 4, 4});
  }
  const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(),
                                            sizeof(constants), constants.data()};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = shader.entry.c_str(),
                .pSpecializationInfo = &specialization},
      .layout = pipeline.layout.get()};
  if (context_.hasStatistics) info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  VkPipeline handle = VK_NULL_HANDLE;
  const auto& announce = context_.options.compiling;
  if (announce) announce(shader.fileName);
  check(vkCreateComputePipelines(context_.device, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
        action);
  pipeline.handle = {context_, handle, vkDestroyPipeline};
  if (context_.hasStatistics) pipeline.usage = readUsage(context_, handle);
  if (announce) announce("");
  return pipeline;
}

VkSampler Pipelines::samplerFor(Sampling sampling) {
  const auto [entry, added] = samplers_.try_emplace(sampling);
  if (added) entry->second = createSampler(context_, sampling);
  return entry->second.get();
}

VkDescriptorSet Pipelines::bind(const Pipeline& pipeline, const Dispatch& dispatch) {
  const Shader& shader = *pipeline.shader;
  if (dispatch.params.size < shader.pushBytes) {
    throw DeviceError("{} needs {} bytes of parameters, and is given {}", shader.fileName,
                      shader.pushBytes, dispatch.params.size);
  }
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool_.get(),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &pipeline.setLayout.get()};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(context_.device, &info, &set), "allocate descriptors");

  for (const auto& [slot, declared] : shader.bindings) {
    const BindingKind kind = declared.kind;
    const bool wantsImage = declared.isImage() || kind == BindingKind::sampler;
    const Binding binding = bindingAt(dispatch, slot);
    VkDescriptorImageInfo image{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo buffer{.range = binding.bytes};
    // A driver takes such a range without complaint, and then reads and writes the wrong bytes.
    if (binding.bytes > context_.info.limits.bufferRange)
      throw DeviceError("{} was given a buffer of {} bytes; maxStorageBufferRange is {}",
                        dispatch.kernel->name, binding.bytes, context_.info.limits.bufferRange);
    if (kind == BindingKind::sampler) {
      image.sampler = samplerFor(binding.sampling.value_or(Sampling::named(join(declared.names))));
    } else if (binding.resource && binding.isImage == wantsImage) {
      Sampling sampling = binding.sampling.value_or(Sampling{});
      if (!context_.info.limits.filters(binding.format)) sampling.filter = Filter::nearest;
      image.sampler = samplerFor(sampling);
      image.imageView = binding.resource->view.get();
      buffer.buffer = binding.resource->buffer.get();
    } else {
      const char* given = binding.isImage ? "an image" : "a buffer";
      throw DeviceError("{} needs {} at binding {}, where the kernel {} has {}", shader.fileName,
                        wantsImage ? "an image" : "a buffer", slot, dispatch.kernel->name,
                        binding.resource ? given : "nothing");
    }
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = slot,
                                     .descriptorCount = 1,
                                     .descriptorType = descriptorType(kind),
                                     .pImageInfo = wantsImage ? &image : nullptr,
                                     .pBufferInfo = wantsImage ? nullptr : &buffer};
    vkUpdateDescriptorSets(context_.device, 1, &write, 0, nullptr);
  }
  return set;
}

void Pipelines::releaseSets() {
  vkResetDescriptorPool(context_.device, pool_.get(), 0);
}

}  // namespace pyro::gpu
