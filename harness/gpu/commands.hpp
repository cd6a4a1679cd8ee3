#pragma once

// Internal to gpu/.

#include "gpu/timing.hpp"
#include "gpu/vulkan.hpp"

namespace pyro::gpu {

// The command buffer being recorded, with its timestamps and debug labels.
class Commands {
 public:
  static constexpr uint32_t maxTimestamps = 2048;

  explicit Commands(Context& context);

  // Begins recording if it has not begun.
  VkCommandBuffer buffer();
  bool isRecording() const { return recording_; }

  // Makes all earlier writes visible to what follows, the host included.
  void fullBarrier();
  void computeBarrier();
  // Lets a dispatch take its counts of groups from what kernels have written.
  void countsBarrier();
  // And its uniform blocks.
  void uniformsBarrier();

  // Names what follows for RenderDoc and Nsight.
  void showLabel(const frame::Label& label);

  void writeTimestamp();
  // Runs what was recorded, waits, and returns the times between its timestamps.
  std::vector<double> submit();

 private:
  std::vector<double> readIntervals();

  Context& context_;
  Owned<VkCommandPool> pool_;
  Owned<VkFence> fence_;
  Owned<VkQueryPool> queries_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
  bool recording_ = false;
  uint32_t timestamps_ = 0;
  frame::Label shown_;
  std::vector<std::string> openLabels_;
};

}  // namespace pyro::gpu
