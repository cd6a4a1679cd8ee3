#pragma once

// Tables for people. The terminal, Markdown and the HTML report show the same ones.

#include "analysis/table_cells.hpp"

namespace pyro {

// What was checked, and how many cases were found right.
std::vector<std::string> describeChecks(const Run& run);

// The device and the method, and anything that limits what the times mean.
std::vector<std::string> describeRun(const Run& run);

// A line for each of the first few cases that failed their check. None if all passed.
std::vector<std::string> describeWrongCases(const Run& run);
// A line for each frame that is missing, or is not the picture that was recorded.
std::vector<std::string> describeDamagedFrames(const Run& run);

// The workload's own warnings, and one on passes that spill registers.
std::vector<std::string> warningsOn(const Run& run);

Section casesSection(const Run& run);
// The baseline and the fastest case of the largest grid, pass by pass.
std::vector<Section> passSections(const Run& run);
// The ladder, the workload's own tables and the claims, each if the scenario has more than a row
// for it.
std::vector<Section> findingSections(const Run& run);

std::string asText(const std::vector<Section>& sections);
std::string asMarkdown(const std::vector<Section>& sections);

}  // namespace pyro
