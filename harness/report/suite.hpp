// What is said of several scenarios together.
#pragma once

#include "base/table.hpp"
#include "record/run.hpp"

namespace pyro {

// "blur, scan, sort and 2 more"
std::string nameScenarios(const std::vector<const Run*>& runs);

// A row for each case, the wrong ones first. Its explanation counts what went wrong.
Section suiteSection(const std::vector<const Run*>& runs);

// The suite's summary.csv, which has the columns of all its runs, and its report.html.
void writeSuiteReports(std::span<const Run> runs, const Path& folder);

}  // namespace pyro
