#pragma once

#include "analysis/compare.hpp"

namespace pyro {

// "2 inconclusive, 10 unchanged, at a threshold of 1%"
std::string tally(const Comparison& comparison);

Json comparisonJson(const Comparison& comparison);
std::string comparisonText(const Comparison& comparison);
// Short enough for a CI job's summary, however many cases there are.
std::string comparisonMarkdown(const Comparison& comparison, const std::string& heading);
// A few lines for a pull request. `subject` says what was compared with what.
std::string comparisonComment(const Comparison& comparison, const std::string& subject);
std::string comparisonJunit(const Comparison& comparison);

// compare.html, .json and .md, junit.xml, and each changed frame beside its baseline under diff/.
void writeComparison(const Comparison& comparison, const Path& folder, const std::string& heading);
// So that the files of an earlier comparison cannot pass for those of one that does not finish.
void removeComparison(const Path& folder);
// Fails if writing one there would overwrite a file of the user's.
void refuseForeignComparison(const Path& folder);

}  // namespace pyro
