#pragma once

#include "workload/abilities.hpp"

namespace pyro::bench {

// Takes Google Benchmark's flags, and refuses others.
void initializeMicro(const std::vector<std::string>& flags);

// Runs those of the ceilings and these benchmarks that the flags select. Google Benchmark prints
// the results.
void runMicro(gpu::Device& device, const std::vector<Benchmark>& benchmarks);

}  // namespace pyro::bench
