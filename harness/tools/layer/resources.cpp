#include "layer/resources.hpp"

#include <span>

#include "layer/formats.hpp"
#include "layer/hooks.hpp"

namespace pyro::layer {
namespace {

// The same buffer, which can also be the source of a copy.
class CopyableBuffer {
 public:
  explicit CopyableBuffer(const VkBufferCreateInfo& original) : info(original) {
    info.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    canBeCopied = (info.flags & VK_BUFFER_CREATE_PROTECTED_BIT) == 0;
    // This structure overrides the usage. Only the head of a chain can be replaced.
    const auto* usage = findInChain<newer::BufferUsage2>(info.pNext, newer::bufferUsage2Type);
    if (usage && usage == info.pNext) {
      usage_ = {usage->sType, usage->pNext, usage->usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
      info.pNext = &usage_;
    } else if (usage && (usage->usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) == 0) {
      canBeCopied = false;
    }
  }

  VkBufferCreateInfo info;
  bool canBeCopied;

 private:
  newer::BufferUsage2 usage_{};
};

// The same image, which can also be the source of a copy if a shader can bind it. One that is
// shared with another process must stay as that process makes it, and so must an attachment whose
// usage a framebuffer may state.
VkImageCreateInfo copyable(const VkImageCreateInfo& info, const Device& device) {
  VkImageCreateInfo changed = info;
  changed.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  const auto isIn = [&](VkStructureType type) { return findInChain<void>(info.pNext, type); };
  VkImageFormatProperties limits{};
  constexpr VkFlags attachment = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                 VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
                                 VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
  const bool canChange =
      !(device.hasImagelessFramebuffers && (info.usage & attachment) != 0) &&
      (info.usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT)) != 0 &&
      info.tiling <= VK_IMAGE_TILING_LINEAR &&
      !isIn(VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO) &&
      !isIn(VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR) &&
      device.next.vkGetPhysicalDeviceImageFormatProperties(
          device.physical, info.format, info.imageType, info.tiling, changed.usage, info.flags,
          &limits) == VK_SUCCESS;
  return canChange ? changed : info;
}

VkResult allocateMemory(VkDevice handle, const VkMemoryAllocateInfo* info,
                        const VkAllocationCallbacks* host, VkDeviceMemory* memory) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkAllocateMemory(handle, info, host, memory);
  if (result == VK_SUCCESS) device.resources.memories.put(*memory, std::make_shared<Copyable>());
  return result;
}

VkResult createBuffer(VkDevice handle, const VkBufferCreateInfo* info,
                      const VkAllocationCallbacks* memory, VkBuffer* buffer) {
  Device& device = deviceOf(handle);
  const CopyableBuffer changed(*info);
  const VkResult result = device.next.vkCreateBuffer(handle, &changed.info, memory, buffer);
  if (result != VK_SUCCESS) return result;
  const auto made = std::make_shared<Buffer>();
  made->handle = *buffer;
  made->bytes = info->size;
  made->canBeCopied = changed.canBeCopied;
  device.resources.buffers.put(*buffer, made);
  return result;
}

void getBufferRequirements(VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                           VkMemoryRequirements2* requirements) {
  const CopyableBuffer changed(*info->pCreateInfo);
  const VkDeviceBufferMemoryRequirements asked{info->sType, info->pNext, &changed.info};
  deviceOf(handle).next.vkGetDeviceBufferMemoryRequirements(handle, &asked, requirements);
}

void noteBinding(Resources& resources, VkBuffer handle, VkDeviceMemory where, VkDeviceSize offset) {
  const auto buffer = resources.buffers.find(handle);
  const auto memory = resources.memories.find(where);
  if (!buffer || !memory) return;
  buffer->memories = {memory};
  buffer->memory = memory->id;
  buffer->memoryOffset = offset;
}

VkResult bindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                          VkDeviceSize offset) {
  Device& device = deviceOf(handle);
  noteBinding(device.resources, buffer, memory, offset);
  return device.next.vkBindBufferMemory(handle, buffer, memory, offset);
}

VkResult bindBufferMemory2(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  Device& device = deviceOf(handle);
  for (const VkBindBufferMemoryInfo& each : std::span(infos, count))
    noteBinding(device.resources, each.buffer, each.memory, each.memoryOffset);
  return device.next.vkBindBufferMemory2(handle, count, infos);
}

VkDeviceAddress getBufferAddress(VkDevice handle, const VkBufferDeviceAddressInfo* info) {
  Device& device = deviceOf(handle);
  const VkDeviceAddress address = device.next.vkGetBufferDeviceAddress(handle, info);
  if (const auto buffer = device.resources.buffers.find(info->buffer)) buffer->address = address;
  return address;
}

VkResult createBufferView(VkDevice handle, const VkBufferViewCreateInfo* info,
                          const VkAllocationCallbacks* memory, VkBufferView* view) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkCreateBufferView(handle, info, memory, view);
  if (result == VK_SUCCESS)
    device.resources.bufferViews.put(*view, std::make_shared<BufferRange>(BufferRange{
                                                device.resources.buffers.find(info->buffer),
                                                info->offset, info->range, info->format}));
  return result;
}

VkResult createImage(VkDevice handle, const VkImageCreateInfo* info,
                     const VkAllocationCallbacks* memory, VkImage* image) {
  Device& device = deviceOf(handle);
  const VkImageCreateInfo changed = copyable(*info, device);
  const VkResult result = device.next.vkCreateImage(handle, &changed, memory, image);
  if (result != VK_SUCCESS) return result;
  const auto made = std::make_shared<Image>();
  made->handle = *image;
  made->info = changed;
  device.resources.images.put(*image, made);
  return result;
}

void noteBinding(Resources& resources, VkImage handle, VkDeviceMemory where) {
  const auto image = resources.images.find(handle);
  if (const auto memory = resources.memories.find(where); image && memory)
    image->memories.push_back(memory);
}

VkResult bindImageMemory(VkDevice handle, VkImage image, VkDeviceMemory memory,
                         VkDeviceSize offset) {
  Device& device = deviceOf(handle);
  noteBinding(device.resources, image, memory);
  return device.next.vkBindImageMemory(handle, image, memory, offset);
}

VkResult bindImageMemory2(VkDevice handle, uint32_t count, const VkBindImageMemoryInfo* infos) {
  Device& device = deviceOf(handle);
  for (const VkBindImageMemoryInfo& each : std::span(infos, count))
    noteBinding(device.resources, each.image, each.memory);
  return device.next.vkBindImageMemory2(handle, count, infos);
}

void getImageRequirements(VkDevice handle, const VkDeviceImageMemoryRequirements* info,
                          VkMemoryRequirements2* requirements) {
  const Device& device = deviceOf(handle);
  const VkImageCreateInfo changed = copyable(*info->pCreateInfo, device);
  const VkDeviceImageMemoryRequirements asked{info->sType, info->pNext, &changed,
                                              info->planeAspect};
  device.next.vkGetDeviceImageMemoryRequirements(handle, &asked, requirements);
}

VkResult createImageView(VkDevice handle, const VkImageViewCreateInfo* info,
                         const VkAllocationCallbacks* memory, VkImageView* view) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkCreateImageView(handle, info, memory, view);
  if (result == VK_SUCCESS)
    device.resources.imageViews.put(*view, std::make_shared<ImageView>(ImageView{
                                               device.resources.images.find(info->image), *info}));
  return result;
}

VkResult createSampler(VkDevice handle, const VkSamplerCreateInfo* info,
                       const VkAllocationCallbacks* memory, VkSampler* sampler) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkCreateSampler(handle, info, memory, sampler);
  if (result == VK_SUCCESS)
    device.resources.samplers.put(*sampler, std::make_shared<Sampler>(Sampler{wordsOf(*info)}));
  return result;
}

template <auto Table, auto Destroy, class Handle>
void destroyWithLastOwner(VkDevice handle, Handle object, const VkAllocationCallbacks* given) {
  Device& device = deviceOf(handle);
  const auto destroy = [handle, object, function = device.next.*Destroy,
                        memory = given ? std::optional(*given) : std::nullopt] {
    function(handle, object, memory ? &*memory : nullptr);
  };
  const auto known = (device.resources.*Table).take(object);
  if (!known) return destroy();
  known->destroy = destroy;
  known->isGone = true;
}

template <auto Table, auto Destroy, class Handle>
Hooks::value_type forgettingResource(const char* name) {
  return forgetting<&Device::resources, Table, Destroy, Handle>(name);
}

}  // namespace

uint64_t newId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

Hooks resourceHooks() {
  return {
      hook("vkAllocateMemory", allocateMemory),
      hook("vkCreateBuffer", createBuffer),
      hook("vkGetDeviceBufferMemoryRequirements", getBufferRequirements),
      hook("vkBindBufferMemory", bindBufferMemory),
      hook("vkBindBufferMemory2", bindBufferMemory2),
      hook("vkGetBufferDeviceAddress", getBufferAddress),
      hook("vkCreateBufferView", createBufferView),
      hook("vkCreateImage", createImage),
      hook("vkGetDeviceImageMemoryRequirements", getImageRequirements),
      hook("vkBindImageMemory", bindImageMemory),
      hook("vkBindImageMemory2", bindImageMemory2),
      hook("vkCreateImageView", createImageView),
      hook("vkCreateSampler", createSampler),
      hook("vkFreeMemory",
           destroyWithLastOwner<&Resources::memories, &Next::vkFreeMemory, VkDeviceMemory>),
      hook("vkDestroyBuffer",
           destroyWithLastOwner<&Resources::buffers, &Next::vkDestroyBuffer, VkBuffer>),
      forgettingResource<&Resources::bufferViews, &Next::vkDestroyBufferView, VkBufferView>(
          "vkDestroyBufferView"),
      hook("vkDestroyImage",
           destroyWithLastOwner<&Resources::images, &Next::vkDestroyImage, VkImage>),
      forgettingResource<&Resources::imageViews, &Next::vkDestroyImageView, VkImageView>(
          "vkDestroyImageView"),
      forgettingResource<&Resources::samplers, &Next::vkDestroySampler, VkSampler>(
          "vkDestroySampler"),
  };
}

}  // namespace pyro::layer
