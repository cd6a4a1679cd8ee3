#pragma once

// Measurements run in worker processes. A fresh process gives an independent sample, and a crash,
// a hang or a lost device costs one item and not the run.

#include <functional>

#include "base/files.hpp"
#include "base/json.hpp"
#include "gpu/device.hpp"

namespace pyro::bench {

enum class WorkerKind { cases, trials, checks, replays, explanations };
constexpr auto choicesOf(WorkerKind /*tag*/) {
  return std::array{"cases", "trials", "checks", "replays", "explanations"};
}

struct Batch {
  WorkerKind kind = WorkerKind::cases;
  Json job;  // what all the items share
  JsonArray items;
  int attempts = 2;
  std::function<void(Json& item)> changeForRetry = [](Json&) {};

  std::function<void(size_t item)> began = [](size_t) {};
  // What a worker says about the item in hand, which survives a crash.
  std::function<void(size_t item, const Json& note)> noted = [](size_t, const Json&) {};
  std::function<void(size_t item, const Json& result)> finished;
  // After the last attempt.
  std::function<void(size_t item, const std::string& cause, bool hung)> failed;
  // Asked whenever the worker shows life. The rest of the batch is dropped once it is true.
  std::function<bool()> shouldStop = [] { return false; };
};

// The parent's side. An error that would strike every item, such as a full disk, is thrown.
void runBatch(const Batch& batch, const gpu::DeviceOptions& options, const gpu::DeviceInfo& device);

// For work that times nothing. Up to `atOnce` batches run at a time, and their functions are called
// one at a time. A worker may die of another's fault, so once all have ended, the rest of such a
// batch runs alone.
void runTogether(const std::vector<Batch>& batches, size_t atOnce,
                 const gpu::DeviceOptions& options, const gpu::DeviceInfo& device);
// How many workers that each need this memory the machine can run at a time.
size_t roomForWorkers(uint64_t deviceBytes, uint64_t hostBytes, const gpu::DeviceInfo& device);

using SendNote = std::function<void(const Json& note)>;
using ItemHandler = std::function<Json(const Json& item, const SendNote& send)>;
using WorkerFactory = std::function<ItemHandler(gpu::Device& device, const Json& job)>;

// The worker's side: reads its batch from the standard input, and reports on the standard output.
void serveBatch(const WorkerFactory& makeHandler);

}  // namespace pyro::bench
