#pragma once

#include "explain/bounds.hpp"

namespace pyro::explain {

// What bounds the pass, its three costliest lines, and what may help.
std::string describe(const Verdict& verdict, const trace::PassCounts& pass, const PassTime& time,
                     const Machine& machine);

}  // namespace pyro::explain
