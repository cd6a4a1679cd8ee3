// Runs a draft once in a worker process, and holds its results to the program's.
#pragma once

#include "bench/workers.hpp"
#include "lift/draft.hpp"
#include "record/run.hpp"

namespace pyro::lift {

struct Replay {
  CheckVerdict check = CheckVerdict::fail;
  std::string reason{};  // unless it passes
  std::optional<double> ms{};
};

Replay replay(const Draft& draft, gpu::DeviceOptions options, const gpu::DeviceInfo& device);
// The worker for replay().
bench::ItemHandler makeReplayHandler(gpu::Device& device);

}  // namespace pyro::lift
