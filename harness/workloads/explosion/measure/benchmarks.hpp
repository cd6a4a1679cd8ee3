#pragma once

#include "workload/abilities.hpp"

namespace pyro::explosion {

// Each kernel and each solver, in a frame of the scenes of these scenarios.
std::vector<Benchmark> benchmarksOf(const std::vector<Scenario>& scenarios, gpu::Device& device,
                                    const std::vector<Grid>& grids,
                                    const std::optional<Profile>& profile, Progress& progress);

// Each kernel of each of the scenario's cases.
std::vector<Benchmark> benchmarksOfCases(const Scenario& scenario, gpu::Device& device,
                                         const std::optional<Profile>& profile, Progress& progress);

}  // namespace pyro::explosion
