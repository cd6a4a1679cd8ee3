#pragma once

// What a CI service tells a job, and how the job answers.

#include "base/system.hpp"
#include "record/run.hpp"

namespace pyro::cli {

// `commit`, `branch` and `pull_request`, from the variables of the usual services.
Labels labelsFromCi();
// For a pyrobench that is not of the job's commit.
Environment withoutCiLabels();

bool hasJobSummary();
// Adds a paragraph of Markdown to the job's summary, or prints it where there is none.
void summarize(const std::string& markdown);

// A warning on the page of a GitHub workflow. It must hold no text of the user's.
void annotate(const std::string& message);

}  // namespace pyro::cli
