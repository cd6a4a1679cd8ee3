// Whether a device can run a module.

#include <fmt/core.h>

#include "base/text.hpp"
#include "gpu/features.hpp"

namespace pyro::gpu {
namespace {

std::optional<std::string> whyTooLarge(const shader::Interface& interface, const Limits& limits) {
  using enum shader::Kind;
  std::map<shader::Kind, int64_t> counts;
  int64_t sets = 0;
  for (const shader::Declaration& declared : interface.declarations) {
    counts[declared.kind] += declared.count;
    sets = int64_t{declared.slot.set} + 1;
  }
  for (const auto& [needed, what, limit, allowed] :
       {std::tuple(counts[storageBuffer], "storage buffers", "maxPerStageDescriptorStorageBuffers",
                   limits.storageBuffers),
        {counts[storageImage] + counts[storageTexelBuffer], "storage images",
         "maxPerStageDescriptorStorageImages", limits.storageImages},
        {counts[uniformBuffer], "uniform blocks", "maxPerStageDescriptorUniformBuffers",
         limits.uniformBuffers},
        {counts[sampledImage] + counts[texture] + counts[uniformTexelBuffer], "sampled images",
         "maxPerStageDescriptorSampledImages", limits.sampledImages},
        {counts[sampledImage] + counts[sampler], "samplers", "maxPerStageDescriptorSamplers",
         limits.samplers},
        {sets, "descriptor sets", "maxBoundDescriptorSets", limits.descriptorSets},
        {interface.pushBytes, "bytes of push constants", "maxPushConstantsSize",
         limits.pushBytes}}) {
    if (needed > allowed) return fmt::format("needs {} {}; {} is {}", needed, what, limit, allowed);
  }
  return std::nullopt;
}

std::optional<std::string> whyLacking(const shader::Module& module, const DeviceInfo& device) {
  for (const std::string& need : shader::needsOf(module.code)) {
    if (const auto lacking = device.lacking.find(need); lacking != device.lacking.end())
      return fmt::format("needs {}, which the device lacks", lacking->second);
    // An extension that has no rule brings capabilities, or needs nothing.
    if (!need.starts_with("SPV_") && !Features::knows(need))
      return fmt::format("needs the SPIR-V capability {}, which pyrobench cannot enable", need);
  }
  if (module.isRobust && !device.hasRobustAccess)
    return "needs robustBufferAccess2 and robustImageAccess2, which the device lacks; \"robust\": "
           "false does without";
  return std::nullopt;
}

std::optional<std::string> whyNoMatrix(const shader::CooperativeMatrix& wanted,
                                       const DeviceInfo& device) {
  // With this extension, a matrix may be a multiple of the device's own.
  const bool isFlexible = device.has("VK_NV_cooperative_matrix2");
  if (wanted.spansGroup && !isFlexible)
    return "needs cooperativeMatrixWorkgroupScope, which the device lacks";
  std::set<std::string> shapes;
  for (const shader::CooperativeMatrix& each : device.matrices) {
    // Floats of 8 bits have no type of ours, and appear as integers. Signs are not part of a type.
    const bool isSameType =
        each.type == wanted.type || (each.type && wanted.type && traitsOf(*each.type).isInteger() &&
                                     traitsOf(*wanted.type).isInteger() &&
                                     traitsOf(*each.type).bytes == traitsOf(*wanted.type).bytes);
    if (!isSameType || each.use != wanted.use) continue;
    if (isFlexible ? wanted.rows % each.rows == 0 && wanted.columns % each.columns == 0
                   : wanted.rows == each.rows && wanted.columns == each.columns)
      return std::nullopt;
    shapes.insert(fmt::format("{}x{}", each.rows, each.columns));
  }
  return fmt::format("needs a cooperative matrix of {}x{} {} as {}; the device has {}", wanted.rows,
                     wanted.columns, wanted.type ? nameOf(*wanted.type) : "numbers",
                     std::array{"A", "B", "the sum"}[static_cast<size_t>(wanted.use) % 3],
                     shapes.empty() ? "none of that type" : join({shapes.begin(), shapes.end()}));
}

}  // namespace

std::optional<std::string> whyUnfit(const shader::Module& module, const DeviceInfo& device) {
  if (auto why = whyTooLarge(module.interface, device.limits)) return why;
  return whyLacking(module, device);
}

std::optional<std::string> whyUnfit(const shader::Module& module,
                                    const shader::Interface& interface, const DeviceInfo& device) {
  std::optional<std::string> why = whyTooLarge(interface, device.limits);
  if (!why) why = whyLacking(module, device);
  for (size_t i = 0; !why && i < interface.matrices.size(); ++i)
    why = whyNoMatrix(interface.matrices[i], device);
  return why;
}

}  // namespace pyro::gpu
