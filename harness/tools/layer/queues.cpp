#include "layer/queues.hpp"

#include <charconv>

#include "layer/device.hpp"
#include "layer/snapshot.hpp"

namespace pyro::layer {
namespace {

std::atomic_ref<uint64_t> markOf(const Tail& tail) {
  return std::atomic_ref(tail.mark->values[pageLength]);
}

void append(std::string& text, auto number) {
  std::array<char, 24> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  text += ',';
}

bool sharePages(const Recording& first, const Recording& second) {
  return std::ranges::any_of(first.pages, [&](const Page& page) {
    return std::ranges::count(second.pages, page.queries, &Page::queries) > 0;
  });
}

}  // namespace

void Queues::add(VkQueue queue, uint32_t family) {
  const std::scoped_lock lock(mutex_);
  queues_.try_emplace(queue, Queue{family, queues_.size()});
}

void Queues::changeLabel(VkQueue queue, Label begun) {
  const std::scoped_lock lock(mutex_);
  std::vector<Label>& labels = queues_.at(queue).labels;
  if (begun) labels.push_back(begun);
  if (!begun && !labels.empty()) labels.pop_back();
}

Execution Queues::executionOf(Queue& queue, const CommandBuffer& commands) {
  const Recording& recording = *commands.recording;
  std::vector<Label>& labels = queue.labels;
  Execution execution{commands.recording, labels.empty() ? nullptr : labels.back()};
  labels.resize(labels.size() - std::min(labels.size(), recording.endedLabels));
  labels.insert(labels.end(), recording.openLabels.begin(), recording.openLabels.end());
  if (!recording.isSimultaneous() && std::ranges::none_of(recording.pages, [](const Page& each) {
        return each.parked != nullptr;
      }))
    return execution;
  // A command buffer that runs on two queues at once writes both times into the same queries.
  for (auto& [handle, other] : queues_) {
    for (Flight& flight : other.flights) {
      for (Tail& tail : flight.tails) {
        for (Execution& earlier : tail.executions) {
          if (&other != &queue && markOf(tail) == 0 && sharePages(*earlier.recording, recording))
            earlier.isTimed = execution.isTimed = false;
        }
      }
    }
  }
  return execution;
}

bool Queues::chooseTwin(const CommandBuffer& commands, bool canRun) {
  const auto& snapshots = commands.recording->snapshots;
  std::vector<bool> wanted;
  for (const auto& [call, snapshot] : snapshots) {
    wanted.push_back(snapshot->isDue());
    canRun = canRun && snapshot->canRun();
  }
  const bool runs = canRun && commands.twin && std::ranges::count(wanted, true) > 0;
  for (size_t i = 0; i < snapshots.size(); ++i)
    snapshots[i].second->noteSubmission(wanted[i], runs);
  return runs;
}

bool Queues::recordTail(Queue& queue, Tail& tail) {
  const Next& next = device_.next;
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, queue.family};
  if (!queue.pool &&
      next.vkCreateCommandPool(next.device, &pool, nullptr, &queue.pool) != VK_SUCCESS)
    return false;
  if (queue.freeCommands.empty())
    queue.freeCommands.push_back(
        allocateCommands(next, queue.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY));
  tail.commands = queue.freeCommands.back();
  queue.freeCommands.pop_back();
  tail.mark = device_.pages.takeCopy();
  const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  if (!tail.commands || !tail.mark || next.vkBeginCommandBuffer(tail.commands, &once) != VK_SUCCESS)
    return false;
  for (Execution& execution : tail.executions) {
    for (const Page& page : execution.recording->pages) {
      auto copy = execution.isTimed ? device_.pages.takeCopy() : nullptr;
      if (copy) recordCopyOf(page, *copy, next, tail.commands);
      execution.isTimed = copy != nullptr;
      execution.pages.push_back(std::move(copy));
    }
  }
  markOf(tail) = 0;
  barrierBeforeTransfers(next, tail.commands, VK_PIPELINE_STAGE_TRANSFER_BIT);
  next.vkCmdFillBuffer(tail.commands, tail.mark->buffer,
                       tail.mark->offset + pageLength * sizeof(uint64_t), sizeof(uint64_t), 1);
  barrierBeforeTransfers(next, tail.commands, VK_PIPELINE_STAGE_TRANSFER_BIT);
  return next.vkEndCommandBuffer(tail.commands) == VK_SUCCESS;
}

std::vector<Queues::Entry> Queues::rewrite(VkQueue handle,
                                           const std::vector<VkCommandBuffer>& batch, bool canGrow,
                                           Flight& flight) {
  const std::scoped_lock lock(mutex_);
  Queue& queue = queues_.at(handle);
  recycle(queue);
  std::vector<Entry> entries;
  Tail tail;
  const auto endTail = [&] {
    if (tail.executions.empty()) return;
    if (canGrow && recordTail(queue, tail)) {
      entries.push_back({tail.commands, entries.back().place});
      return flight.tails.push_back(std::exchange(tail, {}));
    }
    for (const Execution& each : std::exchange(tail, {}).executions)
      log(queue, {each.recording, each.label, false, false});
  };
  for (size_t place = 0; place < batch.size(); ++place) {
    const CommandBuffer& commands = commandsOf(batch[place]);
    // The same command buffer a second time would overwrite the timestamps of the first.
    if (std::ranges::count(tail.executions, commands.recording, &Execution::recording) > 0)
      endTail();
    Execution execution = executionOf(queue, commands);
    execution.ranTwin = chooseTwin(commands, canGrow);
    device_.copier.countSubmitted(commands.recording->calls.size());
    entries.push_back({execution.ranTwin ? commands.twin : commands.handle, place});
    if (!commands.recording->calls.empty()) tail.executions.push_back(std::move(execution));
  }
  endTail();
  return entries;
}

void Queues::launch(VkQueue handle, Flight flight) {
  if (flight.tails.empty()) return;
  const Next& next = device_.next;
  std::unique_lock lock(mutex_);
  Queue& queue = queues_.at(handle);
  const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  if (queue.freeFences.empty())
    next.vkCreateFence(next.device, &info, nullptr, &queue.freeFences.emplace_back());
  VkFence fence = flight.fence = queue.freeFences.back();
  queue.freeFences.pop_back();
  queue.flights.push_back(std::move(flight));
  lock.unlock();
  next.vkQueueSubmit(handle, 0, nullptr, fence);
}

void Queues::recycle(Queue& queue) {
  const Next& next = device_.next;
  while (!queue.flights.empty()) {
    Flight& flight = queue.flights.front();
    if (!flight.tails.back().isLogged || !flight.fence ||
        next.vkGetFenceStatus(next.device, flight.fence) != VK_SUCCESS)
      return;
    next.vkResetFences(next.device, 1, &flight.fence);
    queue.freeFences.push_back(flight.fence);
    for (const Tail& tail : flight.tails) queue.freeCommands.push_back(tail.commands);
    queue.flights.pop_front();
  }
}

// This is on the way from one frame to the next, where a JSON library would be too slow.
void Queues::log(const Queue& queue, const Execution& execution) {
  const uint32_t bits = device_.families[queue.family].timestampValidBits;
  const uint64_t mask = bits < 64 ? (uint64_t{1} << bits) - 1 : UINT64_MAX;
  const auto timeAt = [&](uint32_t stamp) {
    return execution.pages[stamp / pageLength]->values[stamp % pageLength];
  };
  std::string line = R"({"queue":)" + std::to_string(queue.number) + R"(,"calls":[)";
  for (const Call& call : execution.recording->calls) {
    device_.kernels.noteLabel(*call.kernel, call.label ? call.label : execution.label);
    const bool isTimed = execution.isTimed && call.start && call.end;
    append(line, call.kernel->number);
    append(line, isTimed ? timeAt(*call.start) & mask : 0);
    append(line, isTimed ? static_cast<int64_t>((timeAt(*call.end) - timeAt(*call.start)) & mask)
                         : capture::untimed);
  }
  line.back() = ']';
  device_.spool.logText(line + "}\n");
  for (const auto& [call, snapshot] : execution.recording->snapshots) {
    if (execution.ranTwin) snapshot->finish(loggedCalls_ + call);
  }
  loggedCalls_ += execution.recording->calls.size();
}

void Queues::logFinished() {
  const std::scoped_lock lock(mutex_);
  for (auto& [handle, queue] : queues_) {
    for (Flight& flight : queue.flights) {
      for (Tail& tail : flight.tails) {
        if (tail.isLogged || markOf(tail) == 0) continue;
        for (const Execution& execution : tail.executions) log(queue, execution);
        tail.isLogged = true;
      }
    }
  }
}

void Queues::destroy() {
  const Next& next = device_.next;
  for (auto& [handle, queue] : queues_) {
    for (const Flight& flight : queue.flights) queue.freeFences.push_back(flight.fence);
    for (VkFence fence : queue.freeFences) next.vkDestroyFence(next.device, fence, nullptr);
    next.vkDestroyCommandPool(next.device, queue.pool, nullptr);
  }
  queues_.clear();
}

}  // namespace pyro::layer
