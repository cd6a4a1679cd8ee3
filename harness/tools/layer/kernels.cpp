#include "layer/kernels.hpp"

#include <cstring>
#include <span>

#include "layer/device.hpp"
#include "layer/hooks.hpp"

namespace pyro::layer {
namespace {

std::shared_ptr<Module> moduleOf(const void* code, size_t bytes, bool isSpirv) {
  auto module = std::make_shared<Module>(Module{std::vector<uint32_t>((bytes + 3) / 4), isSpirv});
  if (bytes > 0) std::memcpy(module->code.data(), code, bytes);
  return module;
}

// The code may also stand in the stage itself.
std::shared_ptr<Module> moduleOf(const VkPipelineShaderStageCreateInfo& stage, Device& device) {
  if (auto module = device.kernels.modules.find(stage.module)) return module;
  if (const auto* code = findInChain<VkShaderModuleCreateInfo>(
          stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO))
    return moduleOf(code->pCode, code->codeSize, true);
  const auto* known = findInChain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
  return moduleOf(known ? known->pIdentifier : nullptr, known ? known->identifierSize : 0, false);
}

void applyChain(const void* chain, Pipeline& pipeline) {
  if (const auto* size = findInChain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
          chain, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO))
    pipeline.shader.subgroupSize = size->requiredSubgroupSize;
  const auto* robustness = findInChain<VkPipelineRobustnessCreateInfoEXT>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
  if (robustness &&
      robustness->storageBuffers != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT)
    pipeline.shader.isRobust =
        robustness->storageBuffers != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
  const auto* name = findInChain<VkDebugUtilsObjectNameInfoEXT>(
      chain, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
  if (name && name->pObjectName) pipeline.name = name->pObjectName;
}

std::shared_ptr<Pipeline> pipelineOf(const Device& device, std::shared_ptr<Module> module,
                                     const char* entry, const VkSpecializationInfo* constants) {
  Shader shader{std::move(module), entry ? entry : "main"};
  shader.isRobust = device.isRobust;
  for (uint32_t i = 0; constants && i < constants->mapEntryCount; ++i) {
    const VkSpecializationMapEntry& each = constants->pMapEntries[i];
    std::memcpy(&shader.constants[each.constantID],
                static_cast<const char*>(constants->pData) + each.offset,
                std::min(each.size, sizeof(uint64_t)));
  }
  return std::make_shared<Pipeline>(Pipeline{std::move(shader)});
}

VkResult createShaderModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* memory, VkShaderModule* module) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkCreateShaderModule(handle, info, memory, module);
  if (result == VK_SUCCESS)
    device.kernels.modules.put(*module, moduleOf(info->pCode, info->codeSize, true));
  return result;
}

VkResult createComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos,
                                const VkAllocationCallbacks* memory, VkPipeline* pipelines) {
  Device& device = deviceOf(handle);
  const VkResult result =
      device.next.vkCreateComputePipelines(handle, cache, count, infos, memory, pipelines);
  for (uint32_t i = 0; i < count; ++i) {
    if (pipelines[i] == VK_NULL_HANDLE) continue;
    const VkPipelineShaderStageCreateInfo& stage = infos[i].stage;
    const auto pipeline =
        pipelineOf(device, moduleOf(stage, device), stage.pName, stage.pSpecializationInfo);
    applyChain(infos[i].pNext, *pipeline);
    applyChain(stage.pNext, *pipeline);
    device.kernels.pipelines.put(pipelines[i], pipeline);
  }
  return result;
}

VkResult createShaders(VkDevice handle, uint32_t count, const newer::ShaderCreateInfo* infos,
                       const VkAllocationCallbacks* memory, newer::Shader* shaders) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkCreateShadersEXT(handle, count, infos, memory, shaders);
  for (uint32_t i = 0; i < count; ++i) {
    const newer::ShaderCreateInfo& info = infos[i];
    if (!shaders[i] || info.stage != VK_SHADER_STAGE_COMPUTE_BIT) continue;
    const auto pipeline = pipelineOf(
        device, moduleOf(info.pCode, info.codeSize, info.codeType == newer::spirvCodeType),
        info.pName, info.pSpecializationInfo);
    applyChain(info.pNext, *pipeline);
    device.kernels.shaderObjects.put(shaders[i], pipeline);
  }
  return result;
}

VkResult setObjectName(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = deviceOf(handle);
  device.kernels.rename(*info);
  return device.next.vkSetDebugUtilsObjectNameEXT(handle, info);
}

}  // namespace

void Kernels::rename(const VkDebugUtilsObjectNameInfoEXT& info) {
  const std::string name = info.pObjectName ? info.pObjectName : "";
  const auto handle = std::bit_cast<void*>(info.objectHandle);
  const std::scoped_lock lock(mutex_);
  if (info.objectType == VK_OBJECT_TYPE_SHADER_MODULE) {
    if (const auto module = modules.find(static_cast<VkShaderModule>(handle))) module->name = name;
  }
  std::shared_ptr<Pipeline> pipeline;
  if (info.objectType == VK_OBJECT_TYPE_PIPELINE)
    pipeline = pipelines.find(static_cast<VkPipeline>(handle));
  if (info.objectType == newer::shaderObjectType)
    pipeline = shaderObjects.find(static_cast<newer::Shader>(handle));
  if (!pipeline) return;
  pipeline->name = name;
  pipeline->kernel = nullptr;
}

Kernel& Kernels::kernelOf(Pipeline& pipeline) {
  const std::scoped_lock lock(mutex_);
  if (pipeline.kernel) return *pipeline.kernel;
  const Shader& shader = pipeline.shader;
  const std::vector<uint32_t>& code = shader.module->code;
  const std::string hash =
      hashOf(hashOf({reinterpret_cast<const char*>(code.data()), code.size() * sizeof(uint32_t)}) +
             shader.entry + Json{shader.constants, shader.subgroupSize}.dump());
  const std::string& name = pipeline.name.empty() ? shader.module->name : pipeline.name;
  const auto [place, isNew] =
      kernels_.try_emplace({hash, name}, Kernel{kernels_.size(), shader, hash, name});
  pipeline.kernel = &place->second;
  if (isNew)
    spool_.log({{"kernel", pipeline.kernel->number},
                {"hash", hash},
                {"name", name},
                {"entry", shader.entry}});
  return *pipeline.kernel;
}

Label Kernels::labelOf(const char* text) {
  const std::scoped_lock lock(mutex_);
  return &*labels_.emplace(text ? text : "").first;
}

bool Kernels::hasLabels() {
  const std::scoped_lock lock(mutex_);
  return !labels_.empty();
}

void Kernels::noteLabel(Kernel& kernel, Label label) {
  if (!label || !kernel.name.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (kernel.loggedLabels.size() <= capture::mostLabels && kernel.loggedLabels.insert(label).second)
    spool_.log({{"label", *label}, {"of", kernel.number}});
}

Hooks kernelHooks() {
  return {
      hook("vkCreateShaderModule", createShaderModule),
      hook("vkCreateComputePipelines", createComputePipelines),
      hook("vkCreateShaders", createShaders),
      hook("vkSetDebugUtilsObjectName", setObjectName),
      forgetting<&Device::kernels, &Kernels::modules, &Next::vkDestroyShaderModule, VkShaderModule>(
          "vkDestroyShaderModule"),
      forgetting<&Device::kernels, &Kernels::pipelines, &Next::vkDestroyPipeline, VkPipeline>(
          "vkDestroyPipeline"),
      forgetting<&Device::kernels, &Kernels::shaderObjects, &Next::vkDestroyShaderEXT,
                 newer::Shader>("vkDestroyShader"),
  };
}

}  // namespace pyro::layer
