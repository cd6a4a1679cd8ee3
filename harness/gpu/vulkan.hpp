#pragma once

// Vulkan itself. Nothing outside gpu/ includes this.

#include <volk.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frame/resources.hpp"
#include "gpu/device_info.hpp"

namespace pyro::gpu {

// Throws a DeviceError that names `action` unless the result is a success.
void check(VkResult result, std::string_view action);

// Vulkan's two-call idiom for lists.
template <class T, class Call>
std::vector<T> enumerate(const Call& call, T blank = {}) {
  uint32_t count = 0;
  call(&count, static_cast<T*>(nullptr));
  std::vector<T> items(count, blank);
  call(&count, items.data());
  items.resize(count);
  return items;
}

std::vector<std::string> extensionsOf(VkPhysicalDevice device);

class Instance {
 public:
  explicit Instance(bool validate);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  std::vector<VkPhysicalDevice> physicalDevices() const;
  std::vector<DeviceInfo> devices() const;
  bool hasLabels() const { return labels_; }
  void throwIfValidationFailed();

 private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL noteMessage(
      VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
      const VkDebugUtilsMessengerCallbackDataEXT* data, void* self);

  VkInstance handle_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  bool labels_ = false;
  std::mutex messageMutex_;
  std::string firstMessage_;
};

struct QueueChoice {
  uint32_t family = 0;
  uint32_t timestampBits = 0;  // 0 if no queue can both compute and time
  bool bindsSparse = false;
};
QueueChoice chooseQueue(VkPhysicalDevice device);
DeviceInfo describeDevice(VkInstance instance, VkPhysicalDevice device, int index);
std::vector<shader::CooperativeMatrix> cooperativeMatricesOf(VkInstance instance,
                                                             VkPhysicalDevice device);

uint64_t largestLocalHeap(VkPhysicalDevice device);
// It needs VK_EXT_memory_budget.
uint64_t heapBudgetOf(VkPhysicalDevice device);
MemoryRoom memoryRoomOf(VkPhysicalDevice device, const DeviceInfo& info);

struct Resource;

// An open device.
struct Context {
  // It enables the features that meet these needs of shaders.
  Context(DeviceOptions requested, const std::set<std::string>& needs);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const Resource& resource(const frame::View& view) const {
    return *resources.at(frame::resourceOf(view));
  }

  DeviceOptions options;
  Instance instance;
  DeviceInfo info;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkPhysicalDeviceMemoryProperties memory{};
  QueueChoice queueChoice;

  bool hasBudget = false;
  bool hasStatistics = false;
  bool hasAddresses = false;  // of buffers
  bool hasFullSubgroups = false;
  bool choosesRobustness = false;  // for each pipeline
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  std::unordered_map<frame::ResourceId, std::unique_ptr<Resource>> resources;
  // After a hang the device may still use its objects, and destroying them could block for ever.
  bool abandoned = false;
};

// Owns one object of a device.
template <class Handle>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(const Context& context, Handle handle, Destroy destroy)
      : context_(&context), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (context_ && !context_->abandoned) destroy_(context_->device, handle_, nullptr);
  }

  const Handle& get() const { return handle_; }

 private:
  const Context* context_ = nullptr;
  Handle handle_{};
  Destroy destroy_ = nullptr;
};

template <class Handle, class Info>
Owned<Handle> create(const Context& context,
                     VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                               Handle*),
                     typename Owned<Handle>::Destroy destroy, const Info& info,
                     std::string_view action) {
  Handle handle{};
  check(make(context.device, &info, nullptr, &handle), action);
  return {context, handle, destroy};
}

// The objects behind a frame::Buffer or a frame::Image.
struct Resource {
  std::vector<Owned<VkDeviceMemory>> memory;
  Owned<VkBuffer> buffer;
  Owned<VkImage> image;
  // They are made on first use, by their type, and their first level and layer with their counts.
  mutable std::map<std::array<uint32_t, 5>, Owned<VkImageView>> views;
  VkDeviceAddress address = 0;
  uint64_t bytes = 0;  // of a buffer
  void* mapped = nullptr;
};

VkFormat vulkanFormatOf(shader::Format format);
inline VkImageSubresourceRange rangeOf(const frame::Image& image) {
  return {VK_IMAGE_ASPECT_COLOR_BIT, image.firstMip, image.mips, image.firstLayer, image.layers};
}

// A mapped buffer for transfers to and from the host.
std::unique_ptr<Resource> createStaging(const Context& context, uint64_t bytes);

}  // namespace pyro::gpu
