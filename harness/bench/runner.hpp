#pragma once

#include "base/progress.hpp"
#include "bench/workers.hpp"
#include "record/run.hpp"

namespace pyro::bench {

// Opens the device, and gives a header that has only the time, the machine and the build.
RunHeader describeMachine(const gpu::DeviceOptions& options);

// Takes the measurements that the run still lacks, appending each to its journal. The cases that
// are named in `retimed` get further rounds.
void completeRun(Run& run, const gpu::DeviceOptions& options, const gpu::DeviceInfo& device,
                 Progress& progress, const std::vector<std::string>& retimed = {});

// The worker for completeRun().
ItemHandler makeCaseHandler(gpu::Device& device, const Json& job, const FindWorkload& find);

// The order of a round: the groups that share a common state shuffled, and the cases within each.
std::vector<size_t> roundOrder(const std::vector<CaseRecord>& cases, int round);

}  // namespace pyro::bench
