// How the Vulkan loader finds the layer's hooks, and the life of instances and devices.

#include <unistd.h>
#include <vulkan/vk_layer.h>

#include "layer/hooks.hpp"

namespace pyro::layer {
namespace {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr lookup;
  PFN_vkDestroyInstance destroy;
  PFN_vkGetPhysicalDeviceProperties2 readProperties;  // null in a program for Vulkan 1.0
};

// A handle starts with the address of the loader's table. An instance shares that with its physical
// devices, and a device with its queues.
const void* keyOf(const void* handle) {
  return *static_cast<const void* const*>(handle);
}

// A program may still use Vulkan while static objects are being destroyed, so these never are.
template <class T>
Table<const void*, T>& all() {
  static auto& table = *new Table<const void*, T>();
  return table;
}

// The loader's link to the layer below. Taking it moves the chain on for that layer.
template <class Info>
auto* takeLink(const void* chain, VkStructureType type) {
  auto* info = const_cast<Info*>(findInChain<Info>(chain, type));
  while (info->function != VK_LAYER_LINK_INFO)
    info = const_cast<Info*>(findInChain<Info>(info->pNext, type));
  return std::exchange(info->u.pLayerInfo, info->u.pLayerInfo->pNext);
}

VkResult createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* memory,
                        VkInstance* instance) {
  const auto lookup = takeLink<VkLayerInstanceCreateInfo>(
                          info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                          ->pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      lookup(nullptr, "vkCreateInstance"))(info, memory, instance);
  if (result != VK_SUCCESS) return result;
  Instance made{*instance, lookup,
                reinterpret_cast<PFN_vkDestroyInstance>(lookup(*instance, "vkDestroyInstance"))};
  if (info->pApplicationInfo && info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1)
    made.readProperties = reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(
        lookup(*instance, "vkGetPhysicalDeviceProperties2"));
  all<Instance>().put(keyOf(*instance), std::make_shared<Instance>(made));
  return result;
}

void destroyInstance(VkInstance instance, const VkAllocationCallbacks* memory) {
  if (instance) all<Instance>().take(keyOf(instance))->destroy(instance, memory);
}

bool asksForRobustness(const VkDeviceCreateInfo& info) {
  const auto* chained = findInChain<VkPhysicalDeviceFeatures2>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  const VkPhysicalDeviceFeatures* features = chained ? &chained->features : info.pEnabledFeatures;
  const auto* of13 = findInChain<VkPhysicalDeviceVulkan13Features>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  const auto* ofImages = findInChain<VkPhysicalDeviceImageRobustnessFeatures>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES);
  const auto* second = findInChain<VkPhysicalDeviceRobustness2FeaturesEXT>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
  return (features && features->robustBufferAccess) || (of13 && of13->robustImageAccess) ||
         (ofImages && ofImages->robustImageAccess) || (second && second->robustImageAccess2);
}

bool asksForImagelessFramebuffers(const VkDeviceCreateInfo& info) {
  const auto* all = findInChain<VkPhysicalDeviceVulkan12Features>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  const auto* alone = findInChain<VkPhysicalDeviceImagelessFramebufferFeatures>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES);
  return (all && all->imagelessFramebuffer) || (alone && alone->imagelessFramebuffer);
}

void logDevice(Device& device, const Instance& instance) {
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
  device.next.vkGetPhysicalDeviceProperties(device.physical, &all.properties);
  Json line{{"device", all.properties.deviceName},
            {"tick_ns", all.properties.limits.timestampPeriod},
            {"process", getpid()}};
  if (instance.readProperties) {
    instance.readProperties(device.physical, &all);
    line["uuid"] = ids.deviceUUID;
  }
  device.spool.log(line);
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* memory, VkDevice* handle) {
  const auto instance = all<Instance>().find(keyOf(physical));
  const VkLayerDeviceLink link =
      *takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(
      instance->handle, "vkCreateDevice"))(physical, info, memory, handle);
  if (result != VK_SUCCESS) return result;
  const Next next{instance->lookup, link.pfnNextGetDeviceProcAddr, instance->handle, *handle};
  uint32_t count = 0;
  next.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  next.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
  // NOLINTNEXTLINE(modernize-make-shared): its members refer to each other, so it cannot be moved.
  const std::shared_ptr<Device> device(new Device{next, physical, std::move(families),
                                                  asksForRobustness(*info),
                                                  asksForImagelessFramebuffers(*info)});
  logDevice(*device, *instance);
  all<Device>().put(keyOf(*handle), device);
  return result;
}

void destroyDevice(VkDevice handle, const VkAllocationCallbacks* memory) {
  if (!handle) return;
  std::shared_ptr<Device> device = all<Device>().take(keyOf(handle));
  // The program has waited for its own work, but not for the layer's fences.
  device->next.vkDeviceWaitIdle(handle);
  device->queues.logFinished();
  forgetCommandBuffersOf(*device);
  device->queues.destroy();
  const PFN_vkDestroyDevice destroy = device->next.vkDestroyDevice;
  device.reset();
  destroy(handle, memory);
}

PFN_vkVoidFunction lookUpForDevice(VkDevice handle, const char* name);

Hooks hooksFor(bool copies) {
  Hooks hooks{hook("vkGetDeviceProcAddr", lookUpForDevice), hook("vkDestroyDevice", destroyDevice)};
  for (const auto list : {kernelHooks, commandBufferHooks, commandHooks, queueHooks})
    hooks.merge(list());
  for (const auto list : {resourceHooks, descriptorHooks, bindingHooks}) {
    if (copies) hooks.merge(list());
  }
  return hooks;
}

// The layer has a function only if what lies below has it, so the program finds the same ones.
PFN_vkVoidFunction inPlaceOf(PFN_vkVoidFunction below, const std::string& name, bool copies) {
  static const auto& hooks = *new std::array{hooksFor(false), hooksFor(true)};
  if (!below) return nullptr;
  const bool hasEnding = name.ends_with("KHR") || name.ends_with("EXT");
  const auto found = hooks[copies].find(name.substr(0, name.size() - (hasEnding ? 3 : 0)));
  if (found != hooks[copies].end()) return found->second;
  return name.starts_with("vkCmd") ? relayFor(name) : below;
}

PFN_vkVoidFunction lookUpForDevice(VkDevice handle, const char* name) {
  const Device& device = deviceOf(handle);
  return inPlaceOf(device.next.deviceLookup(handle, name), name, device.copier.isOn());
}

PFN_vkVoidFunction lookUpForInstance(VkInstance handle, const char* name) {
  static const auto& own = *new Hooks{
      hook("vkGetInstanceProcAddr", lookUpForInstance), hook("vkCreateInstance", createInstance),
      hook("vkDestroyInstance", destroyInstance), hook("vkCreateDevice", createDevice)};
  if (const auto found = own.find(name); found != own.end()) return found->second;
  const auto instance = handle ? all<Instance>().find(keyOf(handle)) : nullptr;
  return instance ? inPlaceOf(instance->lookup(handle, name), name, false) : nullptr;
}

}  // namespace

Device& deviceOf(const void* handle) {
  return *all<Device>().find(keyOf(handle));
}

}  // namespace pyro::layer

// NOLINTNEXTLINE(readability-identifier-naming): the loader looks for this name.
extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = pyro::layer::lookUpForInstance;
  pVersionStruct->pfnGetDeviceProcAddr = pyro::layer::lookUpForDevice;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
