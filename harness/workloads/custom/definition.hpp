// A scenario's `workload`, as JSON.
#pragma once

#include "scenario/workload_info.hpp"

namespace pyro::custom {

inline constexpr const char* sectionName = "workload";

// What may stand there, and its standard form. plan.hpp says what it means for a variant.
SectionOption definitionOption();

// A variant setting for each of the parameters that a `workload` declares.
std::vector<Option> parameterOptions(const Json& workload);

}  // namespace pyro::custom
