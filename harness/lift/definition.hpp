#pragma once

#include "lift/memory.hpp"

namespace pyro::lift {

// The name of a dispatch's files, without an ending.
std::string fileStemOf(const Dispatch& dispatch);

// A `workload` that runs the dispatches. Its resources have no contents yet, and it has no
// `expect`.
Json definitionOf(const std::vector<Dispatch>& dispatches, const Memory& memory);

}  // namespace pyro::lift
