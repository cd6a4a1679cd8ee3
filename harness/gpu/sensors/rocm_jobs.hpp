#pragma once

#include <set>
#include <string>

#include "base/files.hpp"

namespace pyro::gpu {

// The ids of the processes that have a ROCm queue on an AMD card, from the files of the kernel's
// KFD driver. Their work does not go through DRM, so `fdinfo` counts none of it.
std::set<std::string> rocmJobsOn(const Path& root, const std::string& pciAddress);
// Whether those files are there. A container may lack them.
bool listsRocmJobs(const Path& root);

}  // namespace pyro::gpu
