#pragma once

#include "custom/expression.hpp"
#include "custom/plan.hpp"

namespace pyro::custom {

// Unrolls the `dispatches` of a workload into the steps of a plan that has its resources.
//
// The steps call each resource by the name that it has after the last swap, which is how `expect`
// and the outputs know it. So two resources whose names end up swapped trade their first contents.
void planSteps(const Node& workload, Parameters& parameters, Plan& plan);

// The text at a key, if there is one.
std::optional<std::string> textAt(const Node& node, std::string_view key);

}  // namespace pyro::custom
