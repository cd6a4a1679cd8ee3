// The workloads that this program has.
#pragma once

#include "base/files.hpp"
#include "record/own_files.hpp"
#include "workload/abilities.hpp"

namespace pyro::cli {

// A document that is null stands for the commands that take no scenario.
std::shared_ptr<const Workload> findWorkload(const Json& document);
// The kernels of the scenario's workload, or without a scenario the explosion's. If the workload
// has none, the error ends with `instead`.
const BuiltInKernels& builtInKernelsOf(const Scenario* scenario, std::string_view instead);

// The files in a folder that a run of any workload and release wrote.
Ledger filesOfRun(const Path& folder);

}  // namespace pyro::cli
