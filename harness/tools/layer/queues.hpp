// Brings the timestamps and the copies of each submission back to the host.
//
// The layer never waits for the device, since a submission may wait for a semaphore that the
// program signals only later. It adds a short command buffer, a tail, after the program's. The tail
// copies the timestamps to memory of its own, and then sets a mark there. Whenever the program
// submits or has waited, the layer logs the results of each tail whose mark is set.
#pragma once

#include <deque>

#include "layer/command_buffer.hpp"

namespace pyro::layer {

// One run of one command buffer.
struct Execution {
  std::shared_ptr<Recording> recording;
  Label label;  // for the calls that have none
  bool ranTwin = false;
  bool isTimed = true;
  std::vector<std::shared_ptr<const PageCopy>> pages{};
};

struct Tail {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  std::vector<Execution> executions{};
  std::shared_ptr<const PageCopy> mark{};  // It is the number after this page.
  bool isLogged = false;
};

// The tails of one vkQueueSubmit. They can be used again once the fence is signalled.
struct Flight {
  std::vector<Tail> tails;
  VkFence fence = VK_NULL_HANDLE;
};

struct Queue {
  uint32_t family;
  size_t number;
  VkCommandPool pool = VK_NULL_HANDLE;
  std::vector<VkCommandBuffer> freeCommands{};
  std::vector<VkFence> freeFences{};
  std::deque<Flight> flights{};
  std::vector<Label> labels{};
};

class Queues {
 public:
  explicit Queues(Device& device) : device_(device) {}

  void add(VkQueue queue, uint32_t family);
  void changeLabel(VkQueue queue, Label begun);

  // One command buffer of a batch. A tail has the place of the command buffer before it.
  struct Entry {
    VkCommandBuffer commands;
    size_t place;
  };
  // What to submit in place of a batch's command buffers. Its tails are added to `flight`. A batch
  // that must keep its length gets none, and is not timed.
  std::vector<Entry> rewrite(VkQueue queue, const std::vector<VkCommandBuffer>& batch, bool canGrow,
                             Flight& flight);
  // After the batches have been submitted.
  void launch(VkQueue queue, Flight flight);

  void logFinished();
  // The device must be idle.
  void destroy();

 private:
  Execution executionOf(Queue& queue, const CommandBuffer& commands);
  bool chooseTwin(const CommandBuffer& commands, bool canRun);
  bool recordTail(Queue& queue, Tail& tail);
  void recycle(Queue& queue);
  void log(const Queue& queue, const Execution& execution);

  Device& device_;
  std::mutex mutex_;
  std::map<VkQueue, Queue> queues_;
  uint64_t loggedCalls_ = 0;
};

}  // namespace pyro::layer
