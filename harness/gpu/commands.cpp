#include "gpu/commands.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/system.hpp"

namespace pyro::gpu {
namespace {

void barrier(VkCommandBuffer buffer, VkPipelineStageFlags before, VkAccessFlags written,
             VkPipelineStageFlags after, VkAccessFlags used) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, written, used};
  vkCmdPipelineBarrier(buffer, before, after, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace

Commands::Commands(Context& context) : context_(context) {
  const VkCommandPoolCreateInfo poolInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = context.queueChoice.family};
  pool_ =
      create(context, vkCreateCommandPool, vkDestroyCommandPool, poolInfo, "create a command pool");
  const VkCommandBufferAllocateInfo bufferInfo{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool_.get(),
      .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(context.device, &bufferInfo, &buffer_), "create a command buffer");
  const VkFenceCreateInfo fenceInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  fence_ = create(context, vkCreateFence, vkDestroyFence, fenceInfo, "create a fence");
  const VkQueryPoolCreateInfo queryInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = maxTimestamps};
  queries_ = create(context, vkCreateQueryPool, vkDestroyQueryPool, queryInfo, "create timers");
}

VkCommandBuffer Commands::buffer() {
  if (recording_) return buffer_;
  check(vkResetCommandPool(context_.device, pool_.get(), 0), "reset the command pool");
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(buffer_, &info), "begin recording");
  recording_ = true;
  return buffer_;
}

void Commands::fullBarrier() {
  barrier(buffer(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT);
}

void Commands::computeBarrier() {
  barrier(buffer(), VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

void Commands::countsBarrier() {
  barrier(buffer(), VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
          VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
}

void Commands::uniformsBarrier() {
  barrier(buffer(), VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_UNIFORM_READ_BIT);
}

void Commands::showLabel(const frame::Label& label) {
  if (!context_.instance.hasLabels() || label == shown_) return;
  shown_ = label;
  std::vector<std::string> wanted;
  if (!label.pass.empty()) wanted = {label.stage, label.pass};
  if (label.level >= 0) wanted.push_back(fmt::format("level {}", label.level));

  const auto common = std::ranges::mismatch(openLabels_, wanted).in1 - openLabels_.begin();
  for (; std::ssize(openLabels_) > common; openLabels_.pop_back()) {
    vkCmdEndDebugUtilsLabelEXT(buffer());
  }
  while (openLabels_.size() < wanted.size()) {
    openLabels_.push_back(wanted[openLabels_.size()]);
    const VkDebugUtilsLabelEXT info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                    .pLabelName = openLabels_.back().c_str()};
    vkCmdBeginDebugUtilsLabelEXT(buffer(), &info);
  }
}

void Commands::writeTimestamp() {
  if (timestamps_ == 0) {
    vkCmdResetQueryPool(buffer(), queries_.get(), 0, maxTimestamps);
    fullBarrier();
  }
  vkCmdWriteTimestamp(buffer(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                      timestamps_++);
}

std::vector<double> Commands::submit() {
  showLabel({});
  recording_ = false;
  check(vkEndCommandBuffer(buffer_), "end recording");
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffer_};
  check(vkResetFences(context_.device, 1, &fence_.get()), "reset a fence");
  check(vkQueueSubmit(context_.queue, 1, &info, fence_.get()), "submit work");

  // Waking a thread that sleeps can take longer than a short frame, so the first moments are
  // polled. A software device needs that core.
  constexpr double pollSeconds = 0.02;
  const Stopwatch waiting;
  while (!context_.info.isSoftware() && waiting.seconds() < pollSeconds &&
         vkGetFenceStatus(context_.device, fence_.get()) == VK_NOT_READY) {
  }
  const double patience = context_.options.patienceSeconds(context_.info);
  const VkResult result = vkWaitForFences(context_.device, 1, &fence_.get(), VK_TRUE,
                                          static_cast<uint64_t>(patience * 1e9));
  context_.abandoned = result != VK_SUCCESS;
  if (result == VK_TIMEOUT) throw DeviceHung("the device hung for {} s", patience);
  check(result, "finish the work");
  return readIntervals();
}

std::vector<double> Commands::readIntervals() {
  std::vector<uint64_t> ticks(std::exchange(timestamps_, 0));
  if (ticks.empty()) return {};
  check(
      vkGetQueryPoolResults(context_.device, queries_.get(), 0, static_cast<uint32_t>(ticks.size()),
                            ticks.size() * sizeof(uint64_t), ticks.data(), sizeof(uint64_t),
                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
      "read timestamps");
  if (ticks.front() == ticks.back()) {
    throw DeviceError("the device's timestamps did not advance, so its times would be wrong");
  }
  std::vector<double> intervals;
  for (size_t i = 1; i < ticks.size(); ++i) {
    intervals.push_back(elapsedMs(ticks[i - 1], ticks[i], context_.queueChoice.timestampBits,
                                  context_.info.nanosecondsPerTick));
  }
  return intervals;
}

}  // namespace pyro::gpu
