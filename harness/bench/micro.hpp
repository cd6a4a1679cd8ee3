#pragma once

#include "base/progress.hpp"
#include "gpu/device.hpp"
#include "record/profile.hpp"

namespace pyro::bench {

// Takes Google Benchmark's flags, and refuses others.
void initializeMicro(const std::vector<std::string>& flags);

// Runs the benchmarks that the flags select. Google Benchmark prints the results.
void runMicro(gpu::Device& device, const std::vector<Grid>& grids,
              const std::optional<Profile>& profile, Progress& progress);

}  // namespace pyro::bench
