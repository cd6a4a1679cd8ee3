// The workloads that this program has.
#pragma once

#include "base/files.hpp"
#include "workload/workload.hpp"

namespace pyro::cli {

// A document that is null stands for the commands that take no scenario.
std::shared_ptr<const Workload> findWorkload(const Json& document);
// Whichever workload wrote it.
void removeAnyRun(const Path& folder);

}  // namespace pyro::cli
