#include "gpu/features.hpp"

#include <fmt/core.h>

#include <cstring>

#include "base/text.hpp"

namespace pyro::gpu {

// One way in which a device can meet a need of a shader's, as shader::needsOf() gives them. A rule
// with no extension, feature or property always holds.
struct Features::Rule {
  std::string_view need;
  std::string_view extension{};  // or a version of Vulkan, such as VK_VERSION_1_3
  std::string_view feature{};
  // The feature's flag lies at `offset` in a struct of this type and size.
  VkStructureType type{};
  size_t size = 0;
  size_t offset = 0;
  std::string_view
      dependencies{};  // the extensions that its extension needs, with spaces between them
  // In place of a flag, a bit at this offset in the Properties.
  size_t property = 0;
  uint32_t bit = 0;
};

const std::vector<Features::Rule>& Features::rules() {
  // For a struct that is newer than Debian 12's headers: the number of its type in the registry,
  // and the place of the flag among all that it has.
  const auto newer = [](std::string_view need, std::string_view extension, std::string_view feature,
                        int type, size_t flag = 0, size_t flags = 1) {
    constexpr size_t head = sizeof(VkBaseOutStructure);
    return Rule{need,
                extension,
                feature,
                static_cast<VkStructureType>(type),
                head + (flags + 1) / 2 * 8,
                head + flag * sizeof(VkBool32)};
  };
  constexpr std::string_view matrices2 = "VK_NV_cooperative_matrix2";
  constexpr std::string_view bfloat = "VK_KHR_shader_bfloat16";
  static const std::vector<Rule> all{
  // cmake/Capabilities.cmake writes these rows from the Vulkan registry.
#include "capability_rules.inc"
      {shader::newestSpirv, "VK_VERSION_1_3", "Vulkan 1.3",
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES,
       sizeof(VkPhysicalDeviceMaintenance4Features),
       offsetof(VkPhysicalDeviceMaintenance4Features, maintenance4)},
      {"SPV_KHR_subgroup_uniform_control_flow", "VK_KHR_shader_subgroup_uniform_control_flow",
       "shaderSubgroupUniformControlFlow",
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
       sizeof(VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR),
       sizeof(VkBaseOutStructure)},
      newer("6022", "VK_KHR_cooperative_matrix", "cooperativeMatrix", 1000506000, 0, 2),
      // These two have no capability of their own.
      newer("6022", matrices2, "cooperativeMatrixWorkgroupScope", 1000593000, 0, 7),
      newer("6022", matrices2, "cooperativeMatrixFlexibleDimensions", 1000593000, 1, 7),
      newer("5430", matrices2, "cooperativeMatrixReductions", 1000593000, 2, 7),
      newer("5431", matrices2, "cooperativeMatrixConversions", 1000593000, 3, 7),
      newer("5432", matrices2, "cooperativeMatrixPerElementOperations", 1000593000, 4, 7),
      newer("5433", matrices2, "cooperativeMatrixTensorAddressing", 1000593000, 5, 7),
      newer("5439", matrices2, "cooperativeMatrixTensorAddressing", 1000593000, 5, 7),
      newer("5434", matrices2, "cooperativeMatrixBlockLoads", 1000593000, 6, 7),
      newer("5394", "VK_NV_cooperative_vector", "cooperativeVector", 1000491000, 0, 2),
      newer("5116", bfloat, "shaderBFloat16Type", 1000141000, 0, 3),
      newer("5117", bfloat, "shaderBFloat16DotProduct", 1000141000, 1, 3),
      newer("5118", bfloat, "shaderBFloat16CooperativeMatrix", 1000141000, 2, 3),
      newer("4212", "VK_EXT_shader_float8", "shaderFloat8", 1000567000, 0, 2),
      newer("4213", "VK_EXT_shader_float8", "shaderFloat8CooperativeMatrix", 1000567000, 1, 2),
      newer("6026", "VK_KHR_shader_subgroup_rotate", "shaderSubgroupRotate", 1000416000, 0, 2),
      newer("6026", "VK_KHR_shader_subgroup_rotate", "shaderSubgroupRotateClustered", 1000416000, 1,
            2),
      newer("5629", "VK_KHR_shader_expect_assume", "shaderExpectAssume", 1000544000),
      newer("6029", "VK_KHR_shader_float_controls2", "shaderFloatControls2", 1000528000),
      newer("5087", "VK_KHR_shader_quad_control", "shaderQuadControl", 1000235000),
      newer("6024", "VK_EXT_shader_replicated_composites", "shaderReplicatedComposites",
            1000564000),
      newer("5404", "VK_NV_shader_atomic_float16_vector", "shaderFloat16VectorAtomics", 1000563000),
      newer("SPV_KHR_maximal_reconvergence", "VK_KHR_shader_maximal_reconvergence",
            "shaderMaximalReconvergence", 1000434000),
  };
  return all;
}

bool Features::knows(std::string_view need) {
  return std::ranges::count(rules(), need, &Rule::need) > 0;
}

Features::Features() {
  of11();
  of12();
}

Features::Features(VkPhysicalDevice device, const DeviceInfo& info) : Features() {
  extensions.insert(info.extensions.begin(), info.extensions.end());
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                  &properties_.of11};
  vkGetPhysicalDeviceProperties2(device, &all);
  has13_ = all.properties.apiVersion >= VK_API_VERSION_1_3;
  for (const Rule& rule : rules()) {
    if (rule.size > 0 && has(rule.extension)) bytesOf(rule.type, rule.size);
  }
  if (has(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) robustness();
  if (has(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME)) pipelineRobustness();
  if (has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) subgroupSizes();
  if (has(VK_KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY_EXTENSION_NAME)) zeroedSharedMemory();
  vkGetPhysicalDeviceFeatures2(device, &chain());
}

bool Features::has(std::string_view extension) const {
  return extension == "VK_VERSION_1_3" ? has13_ : extensions.contains(extension);
}

std::byte* Features::bytesOf(VkStructureType type, size_t size) {
  const auto [entry, added] = structs_.try_emplace(type, size);
  auto* head = reinterpret_cast<VkBaseOutStructure*>(entry->second.data());
  head->sType = type;
  if (added && type != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
    head->pNext = static_cast<VkBaseOutStructure*>(std::exchange(chain().pNext, head));
  return entry->second.data();
}

bool Features::meets(const Rule& rule) const {
  if (!rule.extension.empty() && !has(rule.extension)) return false;
  uint32_t word = VK_TRUE;
  if (rule.size > 0) std::memcpy(&word, &structs_.at(rule.type)[rule.offset], sizeof(word));
  if (rule.bit == 0) return word != VK_FALSE;
  std::memcpy(&word, reinterpret_cast<const std::byte*>(&properties_) + rule.property,
              sizeof(word));
  return (word & rule.bit) != 0;
}

void Features::enableFor(const std::set<std::string>& needs, const Features& offered) {
  constexpr VkBool32 on = VK_TRUE;
  for (const Rule& rule : rules()) {
    if (!needs.contains(std::string(rule.need)) || !offered.meets(rule)) continue;
    for (const std::string& name :
         split(fmt::format("{} {}", rule.extension, rule.dependencies), ' ')) {
      if (offered.extensions.contains(name)) extensions.insert(name);
    }
    if (rule.size > 0) std::memcpy(bytesOf(rule.type, rule.size) + rule.offset, &on, sizeof(on));
  }
}

std::map<std::string, std::string> Features::lacking() const {
  std::map<std::string, std::string> names;
  for (const Rule& rule : rules())
    names.emplace(rule.need, rule.feature.empty() ? rule.extension : rule.feature);
  for (const Rule& rule : rules()) {
    if (meets(rule)) names.erase(std::string(rule.need));
  }
  return names;
}

}  // namespace pyro::gpu
