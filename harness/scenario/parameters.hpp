// The `parameters` of a workload that the user defines. Each is a setting of its variants.
#pragma once

#include "scenario/workload_info.hpp"

namespace pyro {

inline constexpr size_t maxParameters = 32;

// As in C, which is also what a shader can name.
bool isIdentifier(std::string_view text);

// It refuses a name that a variant's keys or the columns have taken.
Codec<codec::Named<Json>> parametersCodec(const Codec<Json>& value);
// The settings that a definition's `parameters` declare. What is wrong with them is reported when
// the definition itself is read.
std::vector<Option> parameterOptions(const Json& definition, const Codec<Json>& value);
// Refuses a variant that changes the `parameters` of the section, in place of setting one.
void requireSameParameters(const Node& document, const Scenario& scenario,
                           const std::string& section);

}  // namespace pyro
