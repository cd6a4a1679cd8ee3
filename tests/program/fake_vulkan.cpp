// Stands in front of the Vulkan loader, so that no test depends on how fast its machine is. Results
// are real, and times are counted: a microsecond a group, or a thousand in a marked shader, which
// is one that holds the number 0xDEADBEEF. With FAKE_VULKAN_HANG, work with a marked shader hangs
// instead, if its groups are that wide or the value is 0. With FAKE_VULKAN_CRASH, compiling one
// crashes. FAKE_VULKAN_ZEROS is for drivers that run nothing: all that is read back is 0.
// FAKE_VULKAN_VENDOR replaces the vendor's id, and FAKE_VULKAN_SLOWDOWN multiplies every time by a
// whole number. FAKE_VULKAN_BUFFER_RANGE lowers maxStorageBufferRange. With FAKE_VULKAN_GPU, the
// device calls itself a discrete one, and leaves out the large dispatches that such a device gets.
// A shader that holds the number 0xC0FFEE is 3% slower.

#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <span>
#include <string>

namespace {

std::map<std::string, PFN_vkVoidFunction> realFunctions;
thread_local bool lastModuleIsMarked = false;
thread_local bool lastModuleIsSlower = false;
std::mutex compiling;
std::map<VkPipeline, bool> marked;
std::map<VkPipeline, bool> slower;
VkPipeline bound = VK_NULL_HANDLE;
bool hanging = false;
std::span<char> mapped;
uint64_t ticks = 0;
std::map<uint32_t, uint64_t> timestamps;

#define REAL(name) reinterpret_cast<PFN_##name>(realFunctions.at(#name))

VkResult createModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                      const VkAllocationCallbacks* memory, VkShaderModule* module) {
  lastModuleIsMarked =
      std::ranges::count(std::span(info->pCode, info->codeSize / 4), 0xDEADBEEFU) > 0;
  lastModuleIsSlower =
      std::ranges::count(std::span(info->pCode, info->codeSize / 4), 0xC0FFEEU) > 0;
  return REAL(vkCreateShaderModule)(device, info, memory, module);
}

VkResult createPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                         const VkComputePipelineCreateInfo* info,
                         const VkAllocationCallbacks* memory, VkPipeline* pipeline) {
  if (lastModuleIsMarked && std::getenv("FAKE_VULKAN_CRASH")) std::abort();
  const VkResult result =
      REAL(vkCreateComputePipelines)(device, cache, count, info, memory, pipeline);
  const char* hang = std::getenv("FAKE_VULKAN_HANG");
  const long width = hang ? std::strtol(hang, nullptr, 10) : 0;
  const std::scoped_lock lock(compiling);
  slower[*pipeline] = lastModuleIsSlower;
  marked[*pipeline] =
      lastModuleIsMarked &&
      (width == 0 || width == *static_cast<const int*>(info->stage.pSpecializationInfo->pData));
  return result;
}

void bindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  bound = pipeline;
  REAL(vkCmdBindPipeline)(commands, point, pipeline);
}

void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  const char* slowdown = std::getenv("FAKE_VULKAN_SLOWDOWN");
  ticks += uint64_t{x} * y * z *
           (marked[bound]   ? 1'000'000
            : slower[bound] ? 1030
                            : 1000) *
           (slowdown ? std::strtoul(slowdown, nullptr, 10) : 1);
  hanging = hanging || (marked[bound] && std::getenv("FAKE_VULKAN_HANG"));
  if (uint64_t{x} * y * z < 512 || !std::getenv("FAKE_VULKAN_GPU"))
    REAL(vkCmdDispatch)(commands, x, y, z);
}

void writeTimestamp(VkCommandBuffer /*commands*/, VkPipelineStageFlagBits /*stage*/,
                    VkQueryPool /*pool*/, uint32_t query) {
  timestamps[query] = ++ticks;
}

VkResult readTimestamps(VkDevice /*device*/, VkQueryPool /*pool*/, uint32_t first, uint32_t count,
                        size_t /*bytes*/, void* values, VkDeviceSize /*stride*/,
                        VkQueryResultFlags /*flags*/) {
  for (uint32_t i = 0; i < count; ++i) static_cast<uint64_t*>(values)[i] = timestamps[first + i];
  return VK_SUCCESS;
}

VkResult waitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                       uint64_t patience) {
  const VkResult result = REAL(vkWaitForFences)(device, count, fences, all, patience);
  if (std::getenv("FAKE_VULKAN_ZEROS")) std::ranges::fill(mapped, 0);
  return hanging ? VK_TIMEOUT : result;
}

VkResult mapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                   VkMemoryMapFlags flags, void** data) {
  const VkResult result = REAL(vkMapMemory)(device, memory, offset, size, flags, data);
  mapped = {static_cast<char*>(*data), size};
  return result;
}

void readProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  REAL(vkGetPhysicalDeviceProperties)(device, properties);
  if (const char* vendor = std::getenv("FAKE_VULKAN_VENDOR"))
    properties->vendorID = static_cast<uint32_t>(std::strtoul(vendor, nullptr, 0));
  if (std::getenv("FAKE_VULKAN_GPU")) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

void readLimits(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
  REAL(vkGetPhysicalDeviceProperties2)(device, all);
  if (const char* range = std::getenv("FAKE_VULKAN_BUFFER_RANGE"))
    all->properties.limits.maxStorageBufferRange =
        static_cast<uint32_t>(std::strtoul(range, nullptr, 0));
}

template <class Function>
PFN_vkVoidFunction untyped(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

}  // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  static const auto loader = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen(VULKAN_LOADER, RTLD_NOW | RTLD_DEEPBIND), "vkGetInstanceProcAddr"));
  static const std::map<std::string, PFN_vkVoidFunction> own{
      {"vkCreateShaderModule", untyped(createModule)},
      {"vkCreateComputePipelines", untyped(createPipelines)},
      {"vkCmdBindPipeline", untyped(bindPipeline)},
      {"vkCmdDispatch", untyped(dispatch)},
      {"vkCmdWriteTimestamp", untyped(writeTimestamp)},
      {"vkGetQueryPoolResults", untyped(readTimestamps)},
      {"vkMapMemory", untyped(mapMemory)},
      {"vkGetPhysicalDeviceProperties", untyped(readProperties)},
      {"vkGetPhysicalDeviceProperties2", untyped(readLimits)},
      {"vkWaitForFences", untyped(waitForFences)}};
  realFunctions[name] = loader(instance, name);
  return own.contains(name) ? own.at(name) : realFunctions[name];
}
