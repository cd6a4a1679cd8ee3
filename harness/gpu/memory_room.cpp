// How much memory a device has for its cases.

#include <algorithm>

#include "base/host.hpp"
#include "gpu/vulkan.hpp"

namespace pyro::gpu {
namespace {

// A worker's own needs, which are mostly those of the driver's compiler.
constexpr uint64_t workerBytes = uint64_t{384} << 20U;

template <class Size>
uint64_t largestLocal(const VkPhysicalDeviceMemoryProperties& memory, const Size& sizeOfHeap) {
  uint64_t largest = 0;
  for (uint32_t i = 0; i < memory.memoryHeapCount; ++i) {
    if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      largest = std::max(largest, sizeOfHeap(i));
  }
  return largest;
}

}  // namespace

uint64_t largestLocalHeap(VkPhysicalDevice device) {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(device, &memory);
  return largestLocal(memory, [&](uint32_t heap) { return memory.memoryHeaps[heap].size; });
}

uint64_t heapBudgetOf(VkPhysicalDevice device) {
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 properties{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
  vkGetPhysicalDeviceMemoryProperties2(device, &properties);
  return largestLocal(properties.memoryProperties,
                      [&](uint32_t heap) { return budget.heapBudget[heap]; });
}

MemoryRoom memoryRoomOf(VkPhysicalDevice device, const DeviceInfo& info) {
  MemoryRoom room{info.heapBytes};
  if (info.has(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME))
    room.lowerTo(heapBudgetOf(device), MemoryBound::budget);
  if (info.type == DeviceType::integrated || info.isSoftware()) {
    // Enough to open the device and say why no case fits.
    constexpr uint64_t least = uint64_t{1} << 20U;
    const HostMemory host = availableHostMemory();
    room.lowerTo(std::max(host.bytes, workerBytes + least) - workerBytes,
                 host.isCgroups ? MemoryBound::cgroup : MemoryBound::host);
  }
  return room;
}

}  // namespace pyro::gpu
