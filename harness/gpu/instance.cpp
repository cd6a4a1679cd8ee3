#define VOLK_IMPLEMENTATION
#include "gpu/vulkan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/system.hpp"

namespace pyro::gpu {
namespace {

constexpr const char* validationLayer = "VK_LAYER_KHRONOS_validation";
constexpr std::string_view driverCure =
    "Install your GPU's Vulkan driver (mesa-vulkan-drivers has AMD's, Intel's and a software one), "
    "and check that VK_DRIVER_FILES and VK_ICD_FILENAMES, if set, name files that exist";

std::string nameOfResult(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "the device is out of memory";
    case VK_ERROR_DEVICE_LOST:
      return "the device was lost";
    case VK_ERROR_INITIALIZATION_FAILED:
      return "the driver could not initialize it";
    default:
      return fmt::format("Vulkan error {}", static_cast<int>(result));
  }
}

bool offers(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(extensions,
                             [&](const auto& each) { return each.extensionName == name; });
}

// The machine's own loader knows its drivers best. The tarball brings one for a machine without
// any.
bool openLoader() {
  if (volkInitialize() == VK_SUCCESS) return true;
  const Path spare = programFolder() / "../lib/pyrobench/spare/libvulkan.so.1";
  void* entry = findFunction(spare.c_str(), "vkGetInstanceProcAddr");
  if (entry) volkInitializeCustom(reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry));
  return entry != nullptr;
}

// The newest version of Vulkan that it knows.
uint32_t requireValidationLayer() {
  for (const auto& layer : enumerate<VkLayerProperties>(vkEnumerateInstanceLayerProperties)) {
    if (std::string_view(layer.layerName) == validationLayer) return layer.specVersion;
  }
  throw DeviceError("--validate needs the Khronos layer: install vulkan-validationlayers");
}

}  // namespace

void check(VkResult result, std::string_view action) {
  if (result < VK_SUCCESS) throw DeviceError("cannot {}: {}", action, nameOfResult(result));
}

std::vector<std::string> extensionsOf(VkPhysicalDevice device) {
  const auto offered = enumerate<VkExtensionProperties>([&](uint32_t* count, auto* items) {
    vkEnumerateDeviceExtensionProperties(device, nullptr, count, items);
  });
  std::vector<std::string> names(offered.size());
  std::ranges::transform(offered, names.begin(), &VkExtensionProperties::extensionName);
  return names;
}

Instance::Instance(bool validate) {
  if (!openLoader()) {
    throw DeviceError("the Vulkan loader is missing: install libvulkan1. {}", driverCure);
  }
  const auto offered = enumerate<VkExtensionProperties>([](uint32_t* count, auto* items) {
    vkEnumerateInstanceExtensionProperties(nullptr, count, items);
  });
  // A device offers the lower of this version and its own.
  constexpr uint32_t newest = 1U << 22U | 4U << 12U;
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
      .pApplicationName = "pyrobench",
      .apiVersion = validate ? std::min(requireValidationLayer(), newest) : newest};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  std::vector<const char*> extensions;
  if (offers(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  }
  labels_ = validate || offers(offered, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  if (labels_) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

  const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                         .enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &synchronization};
  if (validate) {
    extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    info.pNext = &features;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &validationLayer;
  }
  info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
  const VkResult result = vkCreateInstance(&info, nullptr, &handle_);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    throw DeviceError("no Vulkan driver was found. {}", driverCure);
  }
  check(result, "start Vulkan");
  volkLoadInstance(handle_);
  if (!validate) return;

  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = noteMessage,
      .pUserData = this};
  check(vkCreateDebugUtilsMessengerEXT(handle_, &messenger, nullptr, &messenger_),
        "listen to the validation layer");
}

Instance::~Instance() {
  if (messenger_) vkDestroyDebugUtilsMessengerEXT(handle_, messenger_, nullptr);
  vkDestroyInstance(handle_, nullptr);
}

VkBool32 Instance::noteMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                               VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                               const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
  auto& instance = *static_cast<Instance*>(self);
  const std::scoped_lock lock(instance.messageMutex_);
  if (instance.firstMessage_.empty()) instance.firstMessage_ = data->pMessage;
  return VK_FALSE;
}

void Instance::throwIfValidationFailed() {
  const std::scoped_lock lock(messageMutex_);
  if (!firstMessage_.empty()) throw DeviceError("validation: {}", std::exchange(firstMessage_, ""));
}

std::vector<VkPhysicalDevice> Instance::physicalDevices() const {
  return enumerate<VkPhysicalDevice>(
      [&](uint32_t* count, auto* items) { vkEnumeratePhysicalDevices(handle_, count, items); });
}

std::vector<DeviceInfo> Instance::devices() const {
  std::vector<DeviceInfo> devices;
  for (VkPhysicalDevice device : physicalDevices()) {
    devices.push_back(describeDevice(handle_, device, static_cast<int>(devices.size())));
  }
  if (devices.empty()) throw DeviceError("no Vulkan driver found a device. {}", driverCure);
  return devices;
}

std::vector<DeviceInfo> listDevices() {
  return Instance(false).devices();
}

}  // namespace pyro::gpu
