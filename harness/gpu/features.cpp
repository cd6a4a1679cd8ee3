#include "gpu/features.hpp"

#include <cstring>

#include "base/text.hpp"

namespace pyro::gpu {

// One way in which a device of Vulkan 1.2 can have a capability. A rule with neither an extension
// nor a feature always holds.
struct Features::Rule {
  int capability;
  std::string extension{};
  std::string feature{};
  // The feature's flag lies at `offset` in a struct of this type and size.
  VkStructureType type{};
  size_t size = 0;
  size_t offset = 0;
  std::string dependencies{};  // the extensions that its extension needs, with spaces between them
};

const std::vector<Features::Rule>& Features::rules() {
  // cmake/Capabilities.cmake writes the rows from the Vulkan registry.
  static const std::vector<Rule> all{
#include "capability_rules.inc"
  };
  return all;
}

Features::Features() {
  of11();
  of12();
}

Features::Features(VkPhysicalDevice device, const DeviceInfo& info) : Features() {
  extensions.insert(info.extensions.begin(), info.extensions.end());
  for (const Rule& rule : rules()) {
    if (rule.size > 0 && extensions.contains(rule.extension)) bytesOf(rule.type, rule.size);
  }
  vkGetPhysicalDeviceFeatures2(device, &chain());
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
  if (!rule.extension.empty() && !extensions.contains(rule.extension)) return false;
  VkBool32 flag = VK_TRUE;
  if (rule.size > 0) std::memcpy(&flag, &structs_.at(rule.type)[rule.offset], sizeof(flag));
  return flag != VK_FALSE;
}

void Features::enableFor(const std::set<int>& capabilities, const Features& offered) {
  constexpr VkBool32 on = VK_TRUE;
  for (const Rule& rule : rules()) {
    if (!capabilities.contains(rule.capability) || !offered.meets(rule)) continue;
    for (const std::string& name : split(rule.extension + " " + rule.dependencies, ' ')) {
      if (offered.extensions.contains(name)) extensions.insert(name);
    }
    if (rule.size > 0) std::memcpy(bytesOf(rule.type, rule.size) + rule.offset, &on, sizeof(on));
  }
}

std::map<int, std::string> Features::lacking() const {
  std::map<int, std::string> names;
  for (const Rule& rule : rules())
    names.emplace(rule.capability, rule.feature.empty() ? rule.extension : rule.feature);
  for (const Rule& rule : rules()) {
    if (meets(rule)) names.erase(rule.capability);
  }
  return names;
}

}  // namespace pyro::gpu
