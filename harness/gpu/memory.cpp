#include "gpu/memory.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "gpu/device.hpp"
#include "gpu/formats.hpp"
#include "gpu/vulkan.hpp"

namespace pyro::gpu {
namespace {

constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

struct MemoryWish {
  VkMemoryPropertyFlags needed = 0;
  VkMemoryPropertyFlags preferred = 0;
  VkMemoryPropertyFlags avoided = 0;
};

MemoryWish wishFor(Placement placement) {
  if (placement == Placement::host) return {.avoided = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  return {.needed = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
}

// Drivers list their memory types best first.
uint32_t chooseMemoryType(const Context& context, uint32_t allowed, const MemoryWish& wish) {
  std::optional<uint32_t> fallback;
  for (uint32_t type = 0; type < context.memory.memoryTypeCount; ++type) {
    const VkMemoryPropertyFlags flags = context.memory.memoryTypes[type].propertyFlags;
    if ((allowed >> type & 1U) == 0 || (flags & wish.needed) != wish.needed) continue;
    if ((flags & wish.preferred) == wish.preferred && (flags & wish.avoided) == 0) return type;
    if (!fallback) fallback = type;
  }
  if (!fallback) throw DeviceError("the device has no suitable kind of memory");
  return *fallback;
}

// Adds an allocation to the resource. One that holds all of it is dedicated to it.
VkDeviceMemory allocate(const Context& context, const VkMemoryRequirements& needs,
                        const MemoryWish& wish, Resource& resource, bool whole = true) {
  const VkMemoryDedicatedAllocateInfo dedicated{
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
      .image = resource.image.get(),
      .buffer = resource.buffer.get()};
  const VkMemoryAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = whole ? &dedicated : nullptr,
      .allocationSize = needs.size,
      .memoryTypeIndex = chooseMemoryType(context, needs.memoryTypeBits, wish)};
  resource.memory.push_back(create(context, vkAllocateMemory, vkFreeMemory, info,
                                   fmt::format("allocate {} MiB", needs.size >> 20U)));
  return resource.memory.back().get();
}

// Backs an image that is larger than one allocation may be.
void bindInPieces(const Context& context, const VkMemoryRequirements& needs, const MemoryWish& wish,
                  Resource& resource) {
  constexpr uint64_t pieceBytes = uint64_t{1} << 30U;
  std::vector<VkSparseMemoryBind> pieces;
  for (uint64_t offset = 0; offset < needs.size; offset += pieceBytes) {
    VkMemoryRequirements piece = needs;
    piece.size = std::min(pieceBytes, needs.size - offset);
    pieces.push_back({offset, piece.size, allocate(context, piece, wish, resource, false)});
  }
  const VkSparseImageOpaqueMemoryBindInfo binds{
      resource.image.get(), static_cast<uint32_t>(pieces.size()), pieces.data()};
  const VkBindSparseInfo info{.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
                              .imageOpaqueBindCount = 1,
                              .pImageOpaqueBinds = &binds};
  const VkFenceCreateInfo fenceInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  const auto bound = create(context, vkCreateFence, vkDestroyFence, fenceInfo, "create a fence");
  check(vkQueueBindSparse(context.queue, 1, &info, bound.get()), "bind an image's memory");
  const auto patience = static_cast<uint64_t>(context.options.patienceSeconds(context.info) * 1e9);
  if (vkWaitForFences(context.device, 1, &bound.get(), VK_TRUE, patience) != VK_SUCCESS) {
    throw DeviceHung("the device hung while binding an image's memory");
  }
}

std::unique_ptr<Resource> createBuffer(const Context& context, uint64_t bytes,
                                       const MemoryWish& wish) {
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  auto resource = std::make_unique<Resource>();
  resource->buffer = create(context, vkCreateBuffer, vkDestroyBuffer, info, "create a buffer");
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(context.device, resource->buffer.get(), &needs);
  check(vkBindBufferMemory(context.device, resource->buffer.get(),
                           allocate(context, needs, wish, *resource), 0),
        "bind a buffer's memory");
  return resource;
}

std::unique_ptr<Resource> createImage(const Context& context, Grid size, Format format,
                                      int dimensions, const MemoryWish& wish) {
  const glm::uvec3 extent(size);
  const Limits& limits = context.info.limits;
  // A tenth is left for the padding of the driver's tiles.
  const bool inPieces = limits.sparseBinding &&
                        cellCount(size) * format.texelBytes() > limits.allocationBytes / 10 * 9;
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = inPieces ? VkImageCreateFlags{VK_IMAGE_CREATE_SPARSE_BINDING_BIT} : 0,
      .imageType = dimensions == 2 ? VK_IMAGE_TYPE_2D : VK_IMAGE_TYPE_3D,
      .format = static_cast<VkFormat>(namesOf(format).vulkan),
      .extent = {extent.x, extent.y, extent.z},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
               VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  auto resource = std::make_unique<Resource>();
  resource->image = create(context, vkCreateImage, vkDestroyImage, info, "create an image");
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(context.device, resource->image.get(), &needs);
  if (inPieces) {
    bindInPieces(context, needs, wish, *resource);
  } else {
    check(vkBindImageMemory(context.device, resource->image.get(),
                            allocate(context, needs, wish, *resource), 0),
          "bind an image's memory");
  }
  const VkImageViewCreateInfo view{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = resource->image.get(),
      .viewType = dimensions == 2 ? VK_IMAGE_VIEW_TYPE_2D : VK_IMAGE_VIEW_TYPE_3D,
      .format = info.format,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  resource->view = create(context, vkCreateImageView, vkDestroyImageView, view, "create a view");
  return resource;
}

}  // namespace

std::unique_ptr<Resource> createStaging(const Context& context, uint64_t bytes) {
  auto staging = createBuffer(context, bytes, {mappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT});
  check(vkMapMemory(context.device, staging->memory.front().get(), 0, bytes, 0, &staging->mapped),
        "map memory");
  return staging;
}

Footprint Footprint::operator+(const Footprint& other) const {
  return {bytes + other.bytes, std::max(largestAllocation, other.largestAllocation),
          std::max(largestBuffer, other.largestBuffer), std::max(longestSide, other.longestSide)};
}

Arena::Arena() = default;

Arena::Arena(Device& device, Placement placement) : device_(&device), placement_(placement) {}

Arena::~Arena() {
  if (device_) device_->stream().drain();
  if (isOnDevice()) device_->heldBytes_ -= footprint_.bytes;
}

void Arena::count(const Footprint& added) {
  footprint_ = footprint_ + added;
  if (isOnDevice()) device_->heldBytes_ += added.bytes;
}

void Arena::release(const Image& image) {
  device_->stream().finish();
  std::erase_if(resources_, [&](const auto& each) { return each.get() == image.resource; });
  footprint_.bytes -= image.bytes();
  if (isOnDevice()) device_->heldBytes_ -= image.bytes();
}

Buffer Arena::buffer(uint64_t bytes) {
  bytes = (std::max<uint64_t>(bytes, 1) + 15) / 16 * 16;
  count({bytes, bytes, bytes, 0});
  if (!device_) return {nullptr, bytes};
  resources_.push_back(createBuffer(device_->context(), bytes, wishFor(placement_)));
  const Buffer buffer{resources_.back().get(), bytes};
  device_->stream().clear(buffer);
  return buffer;
}

Buffer Arena::bufferOf(std::span<const std::byte> contents) {
  const Buffer filled = buffer(contents.size());
  if (device_) device_->stream().write(filled, contents);
  return filled;
}

Image Arena::image(Grid size, Format format, int dimensions) {
  Image image{nullptr, size, format};
  count(
      {image.bytes(), image.bytes(), 0, dimensions == 2 ? 0 : std::max({size.x, size.y, size.z})});
  if (!device_) return image;
  resources_.push_back(
      createImage(device_->context(), size, format, dimensions, wishFor(placement_)));
  image.resource = resources_.back().get();
  device_->stream().prepare(image);
  return image;
}

}  // namespace pyro::gpu
