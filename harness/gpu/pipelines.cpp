#include "gpu/pipelines.hpp"

#include <future>
#include <thread>

#include "base/error.hpp"
#include "base/system.hpp"
#include "frame/binder.hpp"
#include "shader/edits.hpp"

namespace pyro::gpu {
namespace {

shader::Format formatAt(const shader::Declaration& declared, const frame::Dispatch& dispatch) {
  return frame::texelFormatOf(dispatch.bindings.at(declared.slot).view, declared,
                              dispatch.module->interface);
}

// The module is changed to match the images that are bound.
shader::Words codeFor(const frame::Dispatch& dispatch) {
  shader::Words code = dispatch.module->code;
  if (dispatch.groupSize) shader::setGroupSize(code, *dispatch.groupSize);
  for (const shader::Declaration& declared : dispatch.module->interface.declarations) {
    if (declared.storesTexels() && declared.format.channels != 0 &&
        formatAt(declared, dispatch) != declared.format)
      shader::setImageFormat(code, declared.variables.front(), formatAt(declared, dispatch));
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

}  // namespace

VkDescriptorType descriptorTypeOf(shader::Kind kind) {
  constexpr std::array types{
      VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
      VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,          VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
      VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,   VK_DESCRIPTOR_TYPE_SAMPLER};
  return types[static_cast<size_t>(kind)];
}

const Pipelines::Key& Pipelines::keyOf(const frame::Dispatch& dispatch) {
  const shader::Interface& interface = dispatch.module->interface;
  const glm::ivec3 group = dispatch.groupSize.value_or(glm::ivec3(0));
  auto& [module, constants, formats, sizes] = sought_;
  module = dispatch.module;
  sizes = {group.x, group.y, group.z, static_cast<int>(dispatch.pushed.size()),
           static_cast<int>(dispatch.subgroupSize)};
  constants.clear();
  formats.clear();
  // A constant that the module does not have must not cost a second compilation.
  for (const shader::SpecializationConstant& each : interface.constants) {
    if (const auto bits = dispatch.constants.find(each.id)) constants.push_back({each.id, *bits});
  }
  for (const shader::Declaration& declared : interface.declarations) {
    if (declared.storesTexels()) formats.push_back(formatAt(declared, dispatch));
    if (declared.isArray) sizes.push_back(static_cast<int>(dispatch.bindings.countOf(declared)));
  }
  return sought_;
}

const Pipeline& Pipelines::pipelineFor(const frame::Dispatch& dispatch) {
  const Key& key = keyOf(dispatch);
  if (const auto found = pipelines_.find(key); found != pipelines_.end()) return found->second;
  const auto& announce = context_.options.compiling;
  if (announce) announce(dispatch.module->fileName);
  const Pipeline& pipeline = pipelines_.emplace(key, compile(dispatch)).first->second;
  if (announce) announce("");
  return pipeline;
}

void Pipelines::compileAhead(const std::vector<const frame::Dispatch*>& dispatches) {
  std::map<Key, std::packaged_task<Pipeline()>> tasks;
  for (const frame::Dispatch* each : dispatches) {
    if (!has(*each)) tasks.try_emplace(sought_, [this, each] { return compile(*each); });
  }
  if (tasks.size() < 2) return;
  const DeviceOptions& options = context_.options;
  if (options.compiling) options.compiling("several shaders");
  std::vector<std::packaged_task<Pipeline()>*> queue;
  std::map<Key, std::future<Pipeline>> results;
  for (auto& [key, task] : tasks) results[key] = queue.emplace_back(&task)->get_future();
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> workers;
  while (std::ssize(workers) <
         std::min<std::ptrdiff_t>(options.compileThreads, std::ssize(queue))) {
    workers.emplace_back([&] {
      for (size_t index = next++; index < queue.size(); index = next++) (*queue[index])();
    });
  }
  for (auto& [key, result] : results) {
    // Signs of life let the parent keep its budget. They end in time for it to notice a hang.
    for (const Stopwatch waiting;
         options.heartbeat && waiting.seconds() < options.patienceSeconds(context_.info);) {
      options.heartbeat();
      if (result.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready) break;
    }
    try {
      pipelines_.emplace(key, result.get());
    } catch (const Error&) {
      continue;
    }
  }
  if (options.compiling) options.compiling("");
}

void Pipelines::createLayout(const frame::Dispatch& dispatch, Pipeline& pipeline) const {
  const shader::Module& module = *dispatch.module;
  const std::string action = "compile " + module.fileName;
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(1);
  for (const shader::Declaration& declared : module.interface.declarations) {
    sets.resize(declared.slot.set + 1);
    sets.back().push_back({declared.slot.binding, descriptorTypeOf(declared.kind),
                           dispatch.bindings.countOf(declared), VK_SHADER_STAGE_COMPUTE_BIT});
  }
  std::vector<VkDescriptorSetLayout> layouts;
  for (const auto& bindings : sets) {
    const VkDescriptorSetLayoutCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = static_cast<uint32_t>(bindings.size()),
        .pBindings = bindings.data()};
    pipeline.setLayouts.push_back(
        create(context_, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, info, action));
    layouts.push_back(pipeline.setLayouts.back().get());
  }
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  static_cast<uint32_t>(dispatch.pushed.size())};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = static_cast<uint32_t>(layouts.size()),
                                        .pSetLayouts = layouts.data(),
                                        .pushConstantRangeCount = range.size > 0 ? 1U : 0U,
                                        .pPushConstantRanges = &range};
  pipeline.layout = create(context_, vkCreatePipelineLayout, vkDestroyPipelineLayout, info, action);
}

Pipeline Pipelines::compile(const frame::Dispatch& dispatch) const {
  const shader::Module& module = *dispatch.module;
  if (const auto whyNot = whyUnfit(module, context_.info))
    throw DeviceError("{} {}", module.fileName, *whyNot);
  const std::string action = "compile " + module.fileName;
  Pipeline pipeline;
  createLayout(dispatch, pipeline);

  const shader::Words words = codeFor(dispatch);
  const VkShaderModuleCreateInfo moduleInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = words.size() * sizeof(uint32_t),
                                            .pCode = words.data()};
  const auto code =
      create(context_, vkCreateShaderModule, vkDestroyShaderModule, moduleInfo, action);
  // Variables that share an id may have different defaults, so one that is not set is left alone.
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint64_t> constants;
  for (const shader::SpecializationConstant& each : module.interface.constants) {
    const std::optional<uint64_t> bits = dispatch.constants.find(each.id);
    if (!bits) continue;
    entries.push_back({each.id, static_cast<uint32_t>(constants.size() * sizeof(uint64_t)),
                       traitsOf(each.type).bytes});
    constants.push_back(*bits);
  }
  const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(),
                                            constants.size() * sizeof(uint64_t), constants.data()};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = code.get(),
                .pName = module.entry.c_str(),
                .pSpecializationInfo = &specialization},
      .layout = pipeline.layout.get()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = dispatch.subgroupSize};
  if (dispatch.subgroupSize != 0 && context_.info.subgroupSizes.first != 0)
    info.stage.pNext = &subgroups;
  if (dispatch.hasFullSubgroups && context_.hasFullSubgroups)
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  const VkPipelineRobustnessCreateInfoEXT robustness{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT,
      .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT,
      .images = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_2_EXT};
  if (module.isRobust && context_.choosesRobustness) info.pNext = &robustness;
  if (context_.hasStatistics) info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  VkPipeline handle = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(context_.device, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
        action);
  pipeline.handle = {context_, handle, vkDestroyPipeline};
  if (context_.hasStatistics) pipeline.usage = readUsage(context_, handle);
  return pipeline;
}

}  // namespace pyro::gpu
