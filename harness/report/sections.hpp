#pragma once

// Tables for people. The terminal, Markdown and the HTML report show the same ones.

#include "base/table.hpp"
#include "record/figures.hpp"

namespace pyro {

// "1.234 ±0.2%", with half the 95% interval. One that is wider than the figure is "1.234 (noisy)".
std::string withError(const std::optional<Figure>& figure);
// The same for a time, or a ratio of times. A software device's get no interval, because they are
// too noisy to rank anything by.
std::string describeTime(const Run& run, const std::optional<Figure>& figure);

// Drops the table's empty columns. Of the others, each that has a meaning here gets a line in the
// section's explanation.
using ColumnMeanings = std::vector<std::pair<std::string, std::string>>;
void explainColumns(Section& section, const ColumnMeanings& meanings);
// What describeLook() gives.
inline constexpr const char* meaningOfLook =
    "How far the pictures are from those of an exact run: the mean difference of their pixels, "
    "from 0 to 255. They look the same up to 2.5, plus what rounding alone does.";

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

// "1.2 same": look_error with its verdict.
std::string describeLook(const CaseRecord& record);

// To two digits. Empty if it was not measured.
std::string describeMetric(const CaseRecord& record, std::string_view metric);
// The case of each variant at the largest grid that timed them all.
std::vector<const CaseRecord*> atLargestCommonGrid(const Run& run,
                                                   const std::vector<std::string>& variants);

Section casesSection(const Run& run);
// The baseline and the fastest case of the largest grid, pass by pass.
std::vector<Section> passSections(const Run& run);
// The ladder, the workload's own tables and the claims, each if the scenario has more than a row
// for it.
std::vector<Section> findingSections(const Run& run);

std::string asText(const std::vector<Section>& sections);
std::string asMarkdown(const std::vector<Section>& sections);

}  // namespace pyro
