// The parts that tables for people are made of, those of the report and those of a workload.
#pragma once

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

// To two digits. Empty if it was not measured.
std::string describeMetric(const CaseRecord& record, std::string_view metric);
// The case of each variant at the largest grid that timed them all.
std::vector<const CaseRecord*> atLargestCommonGrid(const Run& run,
                                                   const std::vector<std::string>& variants);

}  // namespace pyro
