#include "layer/command_buffer.hpp"

#include "layer/hooks.hpp"

namespace pyro::layer {
namespace {

// A program may still use Vulkan while static objects are being destroyed, so this never is.
Table<VkCommandBuffer, CommandBuffer>& commandBuffers() {
  static auto& all = *new Table<VkCommandBuffer, CommandBuffer>();
  return all;
}

VkResult createPool(VkDevice handle, const VkCommandPoolCreateInfo* info,
                    const VkAllocationCallbacks* memory, VkCommandPool* pool) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkCreateCommandPool(handle, info, memory, pool);
  if (result != VK_SUCCESS) return result;
  const VkQueueFamilyProperties& family = device.families[info->queueFamilyIndex];
  const bool computes = (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0 &&
                        (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) == 0;
  device.commandPools.put(*pool, std::make_shared<CommandPool>(CommandPool{
                                     computes, computes && family.timestampValidBits > 0}));
  return result;
}

void destroyPool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks* memory) {
  Device& device = deviceOf(handle);
  device.commandPools.take(pool);
  commandBuffers().eraseIf(
      [&](const CommandBuffer& each) { return &each.device == &device && each.pool == pool; });
  device.next.vkDestroyCommandPool(handle, pool, memory);
}

// A twin comes from the program's own pool, and so is reset and destroyed with it.
VkResult allocate(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                  VkCommandBuffer* buffers) {
  Device& device = deviceOf(handle);
  const VkResult result = device.next.vkAllocateCommandBuffers(handle, info, buffers);
  if (result != VK_SUCCESS) return result;
  const auto pool = device.commandPools.find(info->commandPool);
  for (VkCommandBuffer each : std::span(buffers, info->commandBufferCount)) {
    const auto commands = std::make_shared<CommandBuffer>(
        CommandBuffer{device, device.next, each, info->commandPool, pool && pool->hasTimestamps});
    if (device.copier.isOn() && pool && pool->computes)
      commands->twin = allocateCommands(device.next, info->commandPool, info->level);
    commandBuffers().put(each, commands);
  }
  return result;
}

void freeBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                 const VkCommandBuffer* buffers) {
  const Next& next = deviceOf(handle).next;
  for (VkCommandBuffer each : std::span(buffers, count)) {
    if (const auto commands = commandBuffers().take(each); commands && commands->twin)
      next.vkFreeCommandBuffers(handle, pool, 1, &commands->twin);
  }
  next.vkFreeCommandBuffers(handle, pool, count, buffers);
}

// A twin that fails is given up. Its pool frees it in the end.
template <class Function, class... Arguments>
VkResult onBoth(CommandBuffer& commands, Function function, Arguments... arguments) {
  if (commands.twin && function(commands.twin, arguments...) != VK_SUCCESS)
    commands.twin = VK_NULL_HANDLE;
  return function(commands.handle, arguments...);
}

VkResult begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  CommandBuffer& commands = commandsOf(handle);
  const VkResult result = onBoth(commands, commands.next.vkBeginCommandBuffer, info);
  commands.recording = std::make_shared<Recording>(Recording{info->flags});
  commands.pipeline = nullptr;
  commands.kernel = nullptr;
  commands.state = {};
  commands.openPage.reset();
  commands.hasOpenCall = false;
  return result;
}

VkResult end(VkCommandBuffer handle) {
  CommandBuffer& commands = commandsOf(handle);
  commands.endCall();
  return onBoth(commands, commands.next.vkEndCommandBuffer);
}

VkResult reset(VkCommandBuffer handle, VkCommandBufferResetFlags flags) {
  CommandBuffer& commands = commandsOf(handle);
  const VkResult result = onBoth(commands, commands.next.vkResetCommandBuffer, flags);
  commands.recording = std::make_shared<Recording>();
  return result;
}

}  // namespace

CommandBuffer& commandsOf(VkCommandBuffer handle) {
  return *commandBuffers().find(handle);
}

void forgetCommandBuffersOf(const Device& device) {
  commandBuffers().eraseIf([&](const CommandBuffer& each) { return &each.device == &device; });
}

Hooks commandBufferHooks() {
  return {
      hook("vkCreateCommandPool", createPool),    hook("vkDestroyCommandPool", destroyPool),
      hook("vkAllocateCommandBuffers", allocate), hook("vkFreeCommandBuffers", freeBuffers),
      hook("vkBeginCommandBuffer", begin),        hook("vkEndCommandBuffer", end),
      hook("vkResetCommandBuffer", reset),
  };
}

}  // namespace pyro::layer
