// A scenario's `workload`, as JSON.
#pragma once

#include "scenario/workload_info.hpp"

namespace pyro::custom {

inline constexpr const char* sectionName = "workload";

// What may stand there, and its standard form. plan.hpp says what it means for a variant.
SectionOption definitionOption();

}  // namespace pyro::custom
