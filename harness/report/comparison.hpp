#pragma once

#include "analysis/compare.hpp"

namespace pyro {

Json comparisonJson(const Comparison& comparison);
std::string comparisonText(const Comparison& comparison);
// Short enough for a CI job's summary, however many cases there are.
std::string comparisonMarkdown(const Comparison& comparison);
std::string comparisonJunit(const Comparison& comparison);

// compare.json, compare.md, junit.xml, and each changed frame beside its baseline under diff/.
void writeComparison(const Comparison& comparison, const Path& folder);

}  // namespace pyro
