// The workload that a scenario brings itself: any compute shaders, and what to feed them.
#pragma once

#include "workload/workload.hpp"

namespace pyro::custom {

// Whether the scenario's document has a `workload`.
bool isCustom(const Json& document);
// Its variant settings are the parameters that this document declares.
std::shared_ptr<const Workload> workloadFor(const Json& document);

}  // namespace pyro::custom
