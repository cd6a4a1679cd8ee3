// A scenario's `application`, and what it comes to for one variant.
#pragma once

#include "base/command.hpp"
#include "scenario/scenario.hpp"

namespace pyro::application {

inline constexpr const char* sectionName = "application";

SectionOption definitionOption();
// A number, a flag or text.
Codec<Json> parameterCodec();
// As it stands in a command.
std::string textOf(const Json& parameter);

// One run of the program, with the parameters filled in.
struct Invocation {
  std::vector<std::string> command;
  Path folder;
  Environment environment;
  // Each as the scenario has it, which is its name in all variants, and its path from the folder.
  codec::Named<std::string> outputs;
  double timeoutSeconds;
};

Invocation invocationOf(const Case& subject, const Scenario& scenario);

// Refuses a parameter that stands nowhere, since its variants would all do the same.
void requireParametersUsed(const Node& document, const Scenario& scenario);

}  // namespace pyro::application
