// The ways in which a program records and submits its work, and ends.

#include <algorithm>
#include <future>
#include <iostream>
#include <thread>

#include "scenes.hpp"

namespace guest {
namespace {

// One kernel with its two buffers.
struct Job {
  Job(Gpu& gpu, const std::string& name, uint32_t rounds = 3, uint32_t count = length)
      : kernel(gpu.kernel(name, {.rounds = rounds})),
        x(gpu.buffer(count)),
        y(gpu.buffer(count)),
        set(gpu.set(kernel, {x.whole(), y.whole()})),
        pushed{.count = count} {}

  void operator()(VkCommandBuffer commands) const { dispatch(commands, kernel, set, pushed); }

  VkCommandBuffer recorded(Gpu& gpu,
                           VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) const {
    VkCommandBuffer commands = gpu.commands(level);
    begin(commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    (*this)(commands);
    check(vkEndCommandBuffer(commands));
    return commands;
  }

  Kernel kernel;
  Buffer x;
  Buffer y;
  VkDescriptorSet set;
  Pushed pushed;
};

// The input is zeros until the command buffer has been recorded, and then the number of the turn.
Buffer resubmitted(Gpu& gpu) {
  const Job job(gpu, "resubmitted");
  std::ranges::fill(job.x.values, 0.0F);
  VkCommandBuffer commands = job.recorded(gpu);
  for (int turn = 1; turn <= 20; ++turn) {
    std::ranges::fill(job.x.values, static_cast<float>(turn));
    gpu.submit({commands});
  }
  gpu.submit({commands, commands, commands});
  return job.y;
}

Buffer secondary(Gpu& gpu) {
  const Job job(gpu, "secondary");
  const std::vector inner(3, job.recorded(gpu, VK_COMMAND_BUFFER_LEVEL_SECONDARY));
  for (int turn = 0; turn < 2; ++turn) {
    gpu.run([&](VkCommandBuffer commands) {
      job(commands);
      vkCmdExecuteCommands(commands, 3, inner.data());
      job(commands);
    });
  }
  return job.y;
}

Buffer discarded(Gpu& gpu) {
  const Job job(gpu, "discarded");
  VkCommandBuffer commands = job.recorded(gpu);
  check(vkResetCommandBuffer(commands, 0));
  gpu.run(job);
  return job.y;
}

Buffer threads(Gpu& gpu) {
  std::vector<Job> jobs;
  jobs.reserve(4);
  std::vector<std::future<void>> running;
  while (jobs.size() < 4) jobs.emplace_back(gpu, "threads");
  for (size_t i = 0; i < jobs.size(); ++i) {
    running.push_back(std::async(std::launch::async, [&, i] {
      for (int turn = 0; turn < 25; ++turn) gpu.submit({jobs[i].recorded(gpu)}, i);
    }));
  }
  for (std::future<void>& each : running) each.get();
  return jobs.back().y;
}

// The work waits for a value that the host signals only after the submission has returned.
Buffer timeline(Gpu& gpu) {
  const Job job(gpu, "timeline");
  VkSemaphore semaphore = gpu.timeline();
  for (uint64_t value = 1; value <= 2; ++value)
    gpu.submitAfter(job.recorded(gpu), semaphore, value);
  std::ranges::fill(job.x.values, 7.0F);
  gpu.signalAndWait(semaphore, 1, 3);
  return job.y;
}

Buffer names(Gpu& gpu) {
  const auto beginLabel =
      gpu.function<PFN_vkCmdBeginDebugUtilsLabelEXT>("vkCmdBeginDebugUtilsLabelEXT");
  const auto endLabel = gpu.function<PFN_vkCmdEndDebugUtilsLabelEXT>("vkCmdEndDebugUtilsLabelEXT");
  const Job labelled(gpu, "", 1);
  gpu.run([&](VkCommandBuffer commands) {
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "by label"};
    beginLabel(commands, &label);
    labelled(commands);
    endLabel(commands);
  });
  uint32_t rounds = 1;
  for (const char* name : {"", "twice", "twice", "=../ódd\t\"name\""})
    gpu.run(Job(gpu, name, ++rounds));
  return labelled.y;
}

// Each kernel reads what the one before it wrote. A transfer changes a part of that on the way.
Buffer chain(Gpu& gpu) {
  const Kernel first = gpu.kernel("first", {"scale"});
  const Kernel second = gpu.kernel("second");
  const Buffer middle = gpu.buffer(length);
  const Buffer y = gpu.buffer(length);
  VkDescriptorSet before = gpu.set(first, {gpu.buffer(length).whole(), middle.whole()});
  VkDescriptorSet after = gpu.set(second, {middle.whole(), y.whole()});
  for (int turn = 0; turn < 4; ++turn) {
    gpu.run([&](VkCommandBuffer commands) {
      dispatch(commands, first, before);
      dispatch(commands, second, after);
      vkCmdFillBuffer(commands, middle.handle, 0, 256, 0);
      barrier(commands);
      dispatch(commands, second, after);
    });
  }
  return y;
}

// Frames of a game, each recorded anew. Its third kernel does EXTRA more rounds.
Buffer frames(Gpu& gpu) {
  std::vector<Job> jobs;
  for (uint32_t i = 0; i < setting("KERNELS", 3); ++i) {
    jobs.emplace_back(gpu, setting("NAMES", 1) != 0 ? "pass" + std::to_string(i) : "",
                      setting("ROUNDS", 10) * (i + 1) + (i == 2 ? setting("EXTRA", 0) : 0),
                      setting("SIZE", length));
    jobs.back().pushed.gain = static_cast<float>(setting("GAIN", 2));
  }
  VkCommandBuffer commands = gpu.commands();
  for (uint32_t frame = setting("FRAMES", 2); frame > 0; --frame) {
    begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    for (uint32_t i = setting("DISPATCHES", 150); i-- > 0;) jobs[i % jobs.size()](commands);
    check(vkEndCommandBuffer(commands));
    gpu.submit({commands});
  }
  return jobs.front().y;
}

Buffer crash(Gpu& gpu) {
  gpu.run(Job(gpu, "crash"));
  std::abort();
}

Buffer endless(Gpu& gpu) {
  gpu.run(Job(gpu, "endless"));
  std::cout << "waiting\n" << std::flush;
  for (;;) std::this_thread::sleep_for(std::chrono::seconds(1));
}

}  // namespace

Scenes submittingScenes() {
  return {{"resubmitted", resubmitted},
          {"secondary", secondary},
          {"discarded", discarded},
          {"threads", threads},
          {"timeline", timeline},
          {"names", names},
          {"chain", chain},
          {"frames", frames},
          {"crash", crash},
          {"endless", endless},
          {"idle", [](Gpu& gpu) { return gpu.buffer(1); }}};
}

}  // namespace guest
