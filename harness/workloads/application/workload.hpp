// A whole program as a workload. Each round runs it once under the layer, and its kernels are the
// passes.
#pragma once

#include "workload/workload.hpp"

namespace pyro::application {

bool isApplication(const Json& document);
std::shared_ptr<const Workload> workloadFor(const Json& document);

}  // namespace pyro::application
