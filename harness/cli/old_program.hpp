#pragma once

#include "cli/alternation.hpp"

namespace pyro::cli {

// Fails unless it answers as a pyrobench does.
void requirePyrobench(const std::string& program);

// Another build of pyrobench, which runs the scenario of this file. It gets the filter, the profile
// and the device of `fresh`, but neither its shaders nor its labels.
std::unique_ptr<Side> sideOfProgram(const std::string& program, const Path& scenario,
                                    const RunJob& fresh, const gpu::DeviceInfo& device,
                                    const Path& folder);

}  // namespace pyro::cli
