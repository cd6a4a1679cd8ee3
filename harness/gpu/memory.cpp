#include "gpu/memory.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "gpu/device.hpp"
#include "gpu/vulkan.hpp"

namespace pyro::gpu {
namespace {

constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

uint64_t paddedSize(uint64_t bytes) {
  return (std::max<uint64_t>(bytes, 1) + 15) / 16 * 16;
}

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
VkDeviceMemory allocateFor(const Context& context, const VkMemoryRequirements& needs,
                           const MemoryWish& wish, Resource& resource, bool whole = true) {
  const VkMemoryAllocateFlagsInfo addressed{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                            .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryDedicatedAllocateInfo dedicated{
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
      .pNext = context.hasAddresses && resource.buffer.get() ? &addressed : nullptr,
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
    pieces.push_back({offset, piece.size, allocateFor(context, piece, wish, resource, false)});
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
  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (context.hasAddresses) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  auto resource = std::make_unique<Resource>();
  resource->buffer = create(context, vkCreateBuffer, vkDestroyBuffer, info, "create a buffer");
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(context.device, resource->buffer.get(), &needs);
  check(vkBindBufferMemory(context.device, resource->buffer.get(),
                           allocateFor(context, needs, wish, *resource), 0),
        "bind a buffer's memory");
  const VkBufferDeviceAddressInfo query{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = resource->buffer.get()};
  resource->bytes = bytes;
  if (context.hasAddresses) resource->address = vkGetBufferDeviceAddress(context.device, &query);
  return resource;
}

std::unique_ptr<Resource> createImage(const Context& context, const frame::Image& image,
                                      const MemoryWish& wish) {
  const glm::uvec3 extent(image.size);
  const Limits& limits = context.info.limits;
  // A tenth is left for the padding of the driver's tiles.
  const bool inPieces = limits.sparseBinding && image.bytes() > limits.allocationBytes / 10 * 9;
  const bool mayBeCube = image.dimensions == 2 && extent.x == extent.y && image.layers >= 6;
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = (inPieces ? VkImageCreateFlags{VK_IMAGE_CREATE_SPARSE_BINDING_BIT} : 0) |
               (mayBeCube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0),
      .imageType = static_cast<VkImageType>(VK_IMAGE_TYPE_1D + image.dimensions - 1),
      .format = vulkanFormatOf(image.format),
      .extent = {extent.x, extent.y, extent.z},
      .mipLevels = image.mips,
      .arrayLayers = image.layers,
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
                            allocateFor(context, needs, wish, *resource), 0),
          "bind an image's memory");
  }
  return resource;
}

}  // namespace

VkFormat vulkanFormatOf(shader::Format format) {
// Vulkan spells the formats of one, two and four channels alike.
#define FAMILY(type, BITS, KIND)                                       \
  {                                                                    \
    NumberType::type, {                                                \
      VK_FORMAT_R##BITS##_##KIND, VK_FORMAT_R##BITS##G##BITS##_##KIND, \
          VK_FORMAT_R##BITS##G##BITS##B##BITS##A##BITS##_##KIND        \
    }                                                                  \
  }
  static const std::map<NumberType, std::array<VkFormat, 3>> families{
      FAMILY(float32, 32, SFLOAT), FAMILY(float16, 16, SFLOAT), FAMILY(unorm8, 8, UNORM),
      FAMILY(unorm16, 16, UNORM),  FAMILY(snorm8, 8, SNORM),    FAMILY(snorm16, 16, SNORM),
      FAMILY(uint32, 32, UINT),    FAMILY(uint16, 16, UINT),    FAMILY(uint8, 8, UINT),
      FAMILY(int32, 32, SINT),     FAMILY(int16, 16, SINT),     FAMILY(int8, 8, SINT)};
#undef FAMILY
  return families.at(format.type).at(static_cast<size_t>(format.channels / 2));
}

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
  for (const frame::ResourceId id : resources_) device_->context_->resources.erase(id);
}

void Arena::count(const Footprint& added) {
  footprint_ = footprint_ + added;
  if (isOnDevice()) device_->heldBytes_ += added.bytes;
}

void Arena::release(const frame::View& view) {
  device_->stream().finish();
  device_->context_->resources.erase(frame::resourceOf(view));
  footprint_.bytes -= frame::bytesOf(view);
  if (isOnDevice()) device_->heldBytes_ -= frame::bytesOf(view);
}

void Arena::allocate(const frame::View& view) {
  const auto* image = std::get_if<frame::Image>(&view);
  const uint64_t bytes = image ? image->bytes() : paddedSize(frame::bytesOf(view));
  const bool isVolume = image && image->dimensions == 3;
  count({bytes, bytes, image ? 0 : bytes,
         isVolume ? std::max({image->size.x, image->size.y, image->size.z}) : 0});
  if (!device_) return;
  Context& context = *device_->context_;
  context.resources[resources_.emplace_back(frame::resourceOf(view))] =
      image ? createImage(context, *image, wishFor(placement_))
            : createBuffer(context, bytes, wishFor(placement_));
  device_->stream().initialize(view);
}

frame::Buffer Arena::buffer(uint64_t bytes) {
  const frame::Buffer buffer{device_ ? frame::newResourceId() : 0, paddedSize(bytes)};
  allocate(buffer);
  return buffer;
}

frame::Buffer Arena::bufferOf(std::span<const std::byte> contents) {
  const frame::Buffer filled = buffer(contents.size());
  if (device_) device_->stream().write(filled, contents);
  return filled;
}

frame::Image Arena::image(Grid size, shader::Format format) {
  const frame::Image image{device_ ? frame::newResourceId() : 0, size, format};
  allocate(image);
  return image;
}

}  // namespace pyro::gpu
