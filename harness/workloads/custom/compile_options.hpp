#pragma once

#include "custom/expression.hpp"
#include "shader/loading.hpp"

namespace pyro::custom {

// The shader of a dispatch, with the options that it or the workload gives. It has no name yet.
shader::UserKernel kernelOf(const Node& dispatch, const Node& workload, Parameters& parameters);

}  // namespace pyro::custom
