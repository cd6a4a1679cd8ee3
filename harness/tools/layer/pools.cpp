#include "layer/pools.hpp"

#include <cstring>
#include <optional>

namespace pyro::layer {
namespace {

// The host reads uncached memory a hundred times more slowly.
std::optional<uint32_t> hostMemoryAmong(uint32_t types, const Next& next,
                                        VkPhysicalDevice physical) {
  VkPhysicalDeviceMemoryProperties memory{};
  next.vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  constexpr VkFlags needed =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkFlags wanted : {needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, needed}) {
    for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
      if ((types >> i & 1U) != 0 && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
        return i;
    }
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<HostBuffer> HostBuffer::make(const Next& next, VkPhysicalDevice physical,
                                             VkDeviceSize bytes) {
  std::unique_ptr<HostBuffer> made(new HostBuffer(next));
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (next.vkCreateBuffer(next.device, &info, nullptr, &made->buffer_) != VK_SUCCESS)
    return nullptr;
  VkMemoryRequirements needs{};
  next.vkGetBufferMemoryRequirements(next.device, made->buffer_, &needs);
  const std::optional<uint32_t> type = hostMemoryAmong(needs.memoryTypeBits, next, physical);
  const VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                    type.value_or(0)};
  const bool works =
      type && next.vkAllocateMemory(next.device, &memory, nullptr, &made->memory_) == VK_SUCCESS &&
      next.vkBindBufferMemory(next.device, made->buffer_, made->memory_, 0) == VK_SUCCESS &&
      next.vkMapMemory(next.device, made->memory_, 0, bytes, 0, &made->mapped_) == VK_SUCCESS;
  return works ? std::move(made) : nullptr;
}

HostBuffer::~HostBuffer() {
  next_.vkDestroyBuffer(next_.device, buffer_, nullptr);
  next_.vkFreeMemory(next_.device, memory_, nullptr);
}

PagePool::~PagePool() {
  for (VkQueryPool each : freeQueries_) next_.vkDestroyQueryPool(next_.device, each, nullptr);
}

template <class T>
std::shared_ptr<const T> PagePool::lend(std::vector<T>& free) {
  if (free.empty()) return nullptr;
  const T* lent = new T(free.back());
  free.pop_back();
  return {lent, [this, &free](const T* page) {
            const std::scoped_lock lock(mutex_);
            free.push_back(*std::unique_ptr<const T>(page));
          }};
}

std::shared_ptr<const VkQueryPool> PagePool::takeQueries() {
  const std::scoped_lock lock(mutex_);
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = pageLength};
  VkQueryPool pool = VK_NULL_HANDLE;
  if (freeQueries_.empty() &&
      next_.vkCreateQueryPool(next_.device, &info, nullptr, &pool) == VK_SUCCESS)
    freeQueries_.push_back(pool);
  return lend(freeQueries_);
}

std::shared_ptr<const PageCopy> PagePool::takeCopy() {
  constexpr VkDeviceSize bytes = 128 * PageCopy::bytes;
  const std::scoped_lock lock(mutex_);
  if (auto buffer = freeCopies_.empty() ? HostBuffer::make(next_, physical_, bytes) : nullptr) {
    for (VkDeviceSize offset = 0; offset < bytes; offset += PageCopy::bytes)
      freeCopies_.push_back(
          {buffer->handle(), offset, reinterpret_cast<uint64_t*>(buffer->data() + offset)});
    buffers_.push_back(std::move(buffer));
  }
  return lend(freeCopies_);
}

VkCommandBuffer allocateCommands(const Next& next, VkCommandPool pool, VkCommandBufferLevel level) {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         pool, level, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  if (next.vkAllocateCommandBuffers(next.device, &info, &commands) != VK_SUCCESS) return nullptr;
  // The layers below find their state by a handle's first word, which the loader fills in only for
  // the program's own command buffers.
  std::memcpy(commands, next.device, sizeof(void*));
  return commands;
}

void barrierBeforeTransfers(const Next& next, VkCommandBuffer commands,
                            VkPipelineStageFlags after) {
  const VkMemoryBarrier barrier{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
      VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  next.vkCmdPipelineBarrier(commands, after,
                            VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                            &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace pyro::layer
