// A command buffer of the program, and what the layer adds to it.
//
// The layer puts timestamps around each dispatch and the barriers after it, which is how pyrobench
// times its own. If it also copies data, it records a second
// command buffer beside the program's, the twin, which has the same commands and also the copies.
// The twin is submitted in place of the original only when its copies are wanted, so a command
// buffer that is submitted a thousand times pays for them twice.
#pragma once

#include "layer/compute_state.hpp"
#include "layer/kernels.hpp"
#include "layer/pools.hpp"

namespace pyro::layer {

class Snapshot;
struct Device;

// The timestamps that a command buffer writes. They lie in `queries`, unless they were moved on to
// `parked` because a secondary command buffer may overwrite them before they are read.
struct Page {
  std::shared_ptr<const VkQueryPool> queries;
  std::shared_ptr<const PageCopy> parked{};
  uint32_t count = 0;
};

void recordCopyOf(const Page& page, const PageCopy& copy, const Next& next,
                  VkCommandBuffer commands);

// A timestamp's page times pageLength, plus its place there.
using Stamp = std::optional<uint32_t>;

struct Call {
  Kernel* kernel;
  Label label;
  Stamp start;
  Stamp end{};
};

// What the layer knows of the commands between one vkBeginCommandBuffer and the next. A submission
// holds on to it until its results are read.
struct Recording {
  VkCommandBufferUsageFlags flags = 0;
  std::vector<Page> pages{};
  std::vector<Call> calls{};
  // Each with the place of its call.
  std::vector<std::pair<size_t, std::shared_ptr<Snapshot>>> snapshots{};
  // The labels that it begins and does not end, and how many of earlier ones it ends.
  std::vector<Label> openLabels{};
  size_t endedLabels = 0;

  bool isSimultaneous() const {
    return (flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  }
};

struct CommandPool {
  bool computes;
  bool hasTimestamps;
};

// Vulkan lets only one thread at a time use a command buffer, so this needs no lock.
struct CommandBuffer {
  // Records a command into the program's command buffer and into the twin.
  template <class Function, class... Arguments>
  void record(Function Next::*function, Arguments... arguments) const {
    (next.*function)(handle, arguments...);
    if (twin) (next.*function)(twin, arguments...);
  }

  // This comes before any command that takes time of its own. It ends the time of the last
  // dispatch, if that is still open, and returns the timestamp that it has written for that.
  Stamp endCall();

  Device& device;
  const Next& next;
  VkCommandBuffer handle;
  VkCommandPool pool;
  bool hasTimestamps;
  VkCommandBuffer twin = VK_NULL_HANDLE;

  std::shared_ptr<Recording> recording = std::make_shared<Recording>();
  std::shared_ptr<Pipeline> pipeline{};
  Kernel* kernel = nullptr;  // of that pipeline, once it has been dispatched
  ComputeState state{};
  std::optional<size_t> openPage{};
  bool hasOpenCall = false;
};

// A command buffer that the layer has not seen being allocated does not exist.
CommandBuffer& commandsOf(VkCommandBuffer handle);
void forgetCommandBuffersOf(const Device& device);

}  // namespace pyro::layer
