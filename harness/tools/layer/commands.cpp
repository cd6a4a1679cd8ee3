// The commands that timing depends on.

#include <algorithm>

#include "layer/hooks.hpp"
#include "layer/snapshot.hpp"

namespace pyro::layer {
namespace {

// The device writes it once all earlier commands have finished.
Stamp writeTimestamp(CommandBuffer& commands) {
  if (!commands.hasTimestamps) return std::nullopt;
  std::vector<Page>& pages = commands.recording->pages;
  if (!commands.openPage || pages[*commands.openPage].count == pageLength) {
    auto queries = commands.device.pages.takeQueries();
    if (!queries) return std::nullopt;
    commands.record(&Next::vkCmdResetQueryPool, *queries, 0U, pageLength);
    commands.openPage = pages.size();
    pages.push_back({std::move(queries)});
  }
  Page& page = pages[*commands.openPage];
  commands.record(&Next::vkCmdWriteTimestamp, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *page.queries,
                  page.count);
  return static_cast<uint32_t>(*commands.openPage) * pageLength + page.count++;
}

Label labelIn(const Recording& recording) {
  return recording.openLabels.empty() ? nullptr : recording.openLabels.back();
}

// A dispatch that follows another starts where that one ended, so it needs only one timestamp.
template <class Function, class... Arguments>
void timeDispatch(CommandBuffer& commands, const Launch& launch, Function function,
                  Arguments... arguments) {
  const Stamp lastEnd = commands.endCall();
  if (!commands.pipeline) return commands.record(function, arguments...);
  if (!commands.kernel) commands.kernel = &commands.device.kernels.kernelOf(*commands.pipeline);
  Recording& recording = *commands.recording;
  Call call{commands.kernel, labelIn(recording), lastEnd};
  const auto snapshot =
      commands.twin ? commands.device.copier.snapshotFor(commands, call, launch) : nullptr;
  if (snapshot) snapshot->recordCopies(commands.twin, Moment::before);
  if (snapshot || !call.start) call.start = writeTimestamp(commands);
  commands.record(function, arguments...);
  recording.calls.push_back(call);
  commands.hasOpenCall = true;
  if (!snapshot) return;
  commands.endCall();
  snapshot->recordCopies(commands.twin, Moment::after);
  recording.snapshots.emplace_back(recording.calls.size() - 1, snapshot);
}

void dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z) {
  timeDispatch(commandsOf(handle), {{x, y, z}}, &Next::vkCmdDispatch, x, y, z);
}

void dispatchBase(VkCommandBuffer handle, uint32_t firstX, uint32_t firstY, uint32_t firstZ,
                  uint32_t x, uint32_t y, uint32_t z) {
  timeDispatch(commandsOf(handle),
               {.groups = {x, y, z}, .hasBase = (firstX | firstY | firstZ) != 0},
               &Next::vkCmdDispatchBase, firstX, firstY, firstZ, x, y, z);
}

void dispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset) {
  CommandBuffer& commands = commandsOf(handle);
  const BufferRange counts{commands.device.resources.buffers.find(buffer), offset,
                           sizeof(VkDispatchIndirectCommand)};
  timeDispatch(commands, {.counts = counts}, &Next::vkCmdDispatchIndirect, buffer, offset);
}

void notePipeline(CommandBuffer& commands, std::shared_ptr<Pipeline> pipeline) {
  commands.pipeline = std::move(pipeline);
  commands.kernel = nullptr;
}

void bindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
  CommandBuffer& commands = commandsOf(handle);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
    notePipeline(commands, commands.device.kernels.pipelines.find(pipeline));
  commands.record(&Next::vkCmdBindPipeline, point, pipeline);
}

void bindShaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits* stages,
                 const newer::Shader* shaders) {
  CommandBuffer& commands = commandsOf(handle);
  for (uint32_t i = 0; i < count; ++i) {
    if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
      notePipeline(commands,
                   commands.device.kernels.shaderObjects.find(shaders ? shaders[i] : nullptr));
  }
  commands.record(&Next::vkCmdBindShadersEXT, count, stages, shaders);
}

// A new layout may make the device rewrite a whole image.
template <class Barrier>
void noteTransitions(CommandBuffer& commands, const Barrier* barriers, uint32_t count) {
  if (std::any_of(barriers, barriers + count,
                  [](const Barrier& each) { return each.oldLayout != each.newLayout; }))
    commands.endCall();
}

void barrier(VkCommandBuffer handle, VkPipelineStageFlags from, VkPipelineStageFlags to,
             VkDependencyFlags flags, uint32_t memoryCount, const VkMemoryBarrier* memories,
             uint32_t bufferCount, const VkBufferMemoryBarrier* buffers, uint32_t imageCount,
             const VkImageMemoryBarrier* images) {
  CommandBuffer& commands = commandsOf(handle);
  noteTransitions(commands, images, imageCount);
  commands.record(&Next::vkCmdPipelineBarrier, from, to, flags, memoryCount, memories, bufferCount,
                  buffers, imageCount, images);
}

void barrier2(VkCommandBuffer handle, const VkDependencyInfo* info) {
  CommandBuffer& commands = commandsOf(handle);
  noteTransitions(commands, info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
  commands.record(&Next::vkCmdPipelineBarrier2, info);
}

void beginLabel(VkCommandBuffer handle, const VkDebugUtilsLabelEXT* label) {
  CommandBuffer& commands = commandsOf(handle);
  commands.recording->openLabels.push_back(commands.device.kernels.labelOf(label->pLabelName));
  commands.record(&Next::vkCmdBeginDebugUtilsLabelEXT, label);
}

void endLabel(VkCommandBuffer handle) {
  CommandBuffer& commands = commandsOf(handle);
  Recording& recording = *commands.recording;
  recording.openLabels.empty() ? void(++recording.endedLabels) : recording.openLabels.pop_back();
  commands.record(&Next::vkCmdEndDebugUtilsLabelEXT);
}

// Moves a page's timestamps to where the next run of their command buffer cannot overwrite them.
bool park(CommandBuffer& commands, Page& page) {
  auto copy = commands.device.pages.takeCopy();
  if (!copy) return false;
  for (VkCommandBuffer each : {commands.handle, commands.twin}) {
    if (each) recordCopyOf(page, *copy, commands.next, each);
  }
  page.parked = std::move(copy);
  return true;
}

// The calls of a secondary command buffer become calls of the one that runs it.
void adopt(CommandBuffer& commands, const Recording& inner) {
  Recording& outer = *commands.recording;
  const auto shift = static_cast<uint32_t>(outer.pages.size()) * pageLength;
  bool isTimed = true;
  for (const Page& page : inner.pages) {
    outer.pages.push_back(page);
    if (inner.isSimultaneous()) isTimed = park(commands, outer.pages.back()) && isTimed;
  }
  for (const auto& [call, snapshot] : inner.snapshots) {
    // The copies of an earlier run are overwritten.
    std::erase_if(outer.snapshots,
                  [&, &same = snapshot](const auto& each) { return each.second == same; });
    outer.snapshots.emplace_back(outer.calls.size() + call, snapshot);
  }
  const auto shifted = [&](Stamp stamp) {
    return stamp && isTimed ? Stamp(*stamp + shift) : Stamp();
  };
  for (const Call& call : inner.calls)
    outer.calls.push_back({call.kernel, call.label ? call.label : labelIn(outer),
                           shifted(call.start), shifted(call.end)});
}

void executeCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* buffers) {
  CommandBuffer& commands = commandsOf(handle);
  commands.endCall();
  for (VkCommandBuffer each : std::span(buffers, count)) {
    const CommandBuffer& inner = commandsOf(each);
    commands.next.vkCmdExecuteCommands(handle, 1, &each);
    if (!inner.twin) commands.twin = VK_NULL_HANDLE;
    if (commands.twin) commands.next.vkCmdExecuteCommands(commands.twin, 1, &inner.twin);
    adopt(commands, *inner.recording);
  }
}

}  // namespace

Stamp CommandBuffer::endCall() {
  if (!std::exchange(hasOpenCall, false)) return std::nullopt;
  return recording->calls.back().end = writeTimestamp(*this);
}

void recordCopyOf(const Page& page, const PageCopy& copy, const Next& next,
                  VkCommandBuffer commands) {
  if (!page.parked)
    return next.vkCmdCopyQueryPoolResults(commands, *page.queries, 0, page.count, copy.buffer,
                                          copy.offset, sizeof(uint64_t),
                                          VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  const VkBufferCopy region{page.parked->offset, copy.offset, page.count * sizeof(uint64_t)};
  barrierBeforeTransfers(next, commands, VK_PIPELINE_STAGE_TRANSFER_BIT);
  next.vkCmdCopyBuffer(commands, page.parked->buffer, copy.buffer, 1, &region);
}

Hooks commandHooks() {
  return {
      hook("vkCmdDispatch", dispatch),
      hook("vkCmdDispatchBase", dispatchBase),
      hook("vkCmdDispatchIndirect", dispatchIndirect),
      hook("vkCmdBindPipeline", bindPipeline),
      hook("vkCmdBindShaders", bindShaders),
      hook("vkCmdPipelineBarrier", barrier),
      hook("vkCmdPipelineBarrier2", barrier2),
      hook("vkCmdBeginDebugUtilsLabel", beginLabel),
      hook("vkCmdEndDebugUtilsLabel", endLabel),
      hook("vkCmdExecuteCommands", executeCommands),
  };
}

}  // namespace pyro::layer
