// The hooks of the functions that submit work, and of those from which a program learns that work
// has finished.

#include "layer/hooks.hpp"

namespace pyro::layer {
namespace {

void getQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
  Device& device = deviceOf(handle);
  device.next.vkGetDeviceQueue(handle, family, index, queue);
  device.queues.add(*queue, family);
}

void getQueue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  Device& device = deviceOf(handle);
  device.next.vkGetDeviceQueue2(handle, info, queue);
  device.queues.add(*queue, info->queueFamilyIndex);
}

// `list` keeps the new command buffers until the batch has been submitted.
void rewrite(VkQueue queue, VkSubmitInfo& batch, std::vector<VkCommandBuffer>& list,
             Flight& flight) {
  const auto* secret =
      findInChain<VkProtectedSubmitInfo>(batch.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
  // A device group has a list with an entry for each command buffer.
  const bool canGrow =
      !findInChain<void>(batch.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) &&
      !(secret && secret->protectedSubmit);
  for (const Queues::Entry& entry : deviceOf(queue).queues.rewrite(
           queue, {batch.pCommandBuffers, batch.pCommandBuffers + batch.commandBufferCount},
           canGrow, flight))
    list.push_back(entry.commands);
  batch.commandBufferCount = static_cast<uint32_t>(list.size());
  batch.pCommandBuffers = list.data();
}

void rewrite(VkQueue queue, VkSubmitInfo2& batch, std::vector<VkCommandBufferSubmitInfo>& list,
             Flight& flight) {
  const std::span infos(batch.pCommandBufferInfos, batch.commandBufferInfoCount);
  std::vector<VkCommandBuffer> original;
  for (const VkCommandBufferSubmitInfo& each : infos) original.push_back(each.commandBuffer);
  for (const Queues::Entry& entry : deviceOf(queue).queues.rewrite(
           queue, original, (batch.flags & VK_SUBMIT_PROTECTED_BIT) == 0, flight))
    list.emplace_back(infos[entry.place]).commandBuffer = entry.commands;
  batch.commandBufferInfoCount = static_cast<uint32_t>(list.size());
  batch.pCommandBufferInfos = list.data();
}

template <auto Submit, class Batch, class Item>
VkResult submit(VkQueue queue, uint32_t count, const Batch* given, VkFence fence) {
  Device& device = deviceOf(queue);
  device.queues.logFinished();
  std::vector<Batch> batches(given, given + count);
  std::vector<std::vector<Item>> lists(count);
  Flight flight;
  for (size_t i = 0; i < count; ++i) rewrite(queue, batches[i], lists[i], flight);
  const VkResult result = (device.next.*Submit)(queue, count, batches.data(), fence);
  if (result == VK_SUCCESS) device.queues.launch(queue, std::move(flight));
  return result;
}

// The program may end or crash as soon as it has its results, so they are logged first.
template <auto Function, class Handle, class... Arguments>
VkResult thenLog(Handle handle, Arguments... arguments) {
  Device& device = deviceOf(handle);
  const VkResult result = (device.next.*Function)(handle, arguments...);
  device.queues.logFinished();
  return result;
}

void beginQueueLabel(VkQueue queue, const VkDebugUtilsLabelEXT* label) {
  Device& device = deviceOf(queue);
  device.queues.changeLabel(queue, device.kernels.labelOf(label->pLabelName));
  device.next.vkQueueBeginDebugUtilsLabelEXT(queue, label);
}

void endQueueLabel(VkQueue queue) {
  Device& device = deviceOf(queue);
  device.queues.changeLabel(queue, nullptr);
  device.next.vkQueueEndDebugUtilsLabelEXT(queue);
}

}  // namespace

Hooks queueHooks() {
  return {
      hook("vkGetDeviceQueue", getQueue),
      hook("vkGetDeviceQueue2", getQueue2),
      hook("vkQueueSubmit", submit<&Next::vkQueueSubmit, VkSubmitInfo, VkCommandBuffer>),
      hook("vkQueueSubmit2",
           submit<&Next::vkQueueSubmit2, VkSubmitInfo2, VkCommandBufferSubmitInfo>),
      hook("vkQueueBeginDebugUtilsLabel", beginQueueLabel),
      hook("vkQueueEndDebugUtilsLabel", endQueueLabel),
      hook("vkQueueWaitIdle", thenLog<&Next::vkQueueWaitIdle, VkQueue>),
      hook("vkDeviceWaitIdle", thenLog<&Next::vkDeviceWaitIdle, VkDevice>),
      hook("vkGetFenceStatus", thenLog<&Next::vkGetFenceStatus, VkDevice, VkFence>),
      hook("vkWaitForFences",
           thenLog<&Next::vkWaitForFences, VkDevice, uint32_t, const VkFence*, VkBool32, uint64_t>),
      hook("vkGetSemaphoreCounterValue",
           thenLog<&Next::vkGetSemaphoreCounterValue, VkDevice, VkSemaphore, uint64_t*>),
      hook("vkWaitSemaphores",
           thenLog<&Next::vkWaitSemaphores, VkDevice, const VkSemaphoreWaitInfo*, uint64_t>),
  };
}

}  // namespace pyro::layer
