// Which cases of a stored run still count, and what they are called now. A store keeps that in a
// file beside the run, so the run's own record is never rewritten.
#pragma once

#include "record/run.hpp"

namespace pyro {

struct ListedCase {
  std::string recorded;  // its name in run.json
  std::string scenario;
  std::string name;

  bool operator==(const ListedCase&) const = default;
};
using CaseList = std::vector<ListedCase>;

// Each of the cases under its own name.
CaseList listOfCases(const std::string& scenario, const std::vector<std::string>& names);

struct CaseListFile {
  CaseList cases;
  // Whose baseline it is in, as branchOf() names it. That need not be the branch on which it ran.
  std::string branch;
};

Path caseListPath(const Path& folder);
// Nothing if the run's cases all count as they were recorded.
std::optional<CaseListFile> readCaseList(const Path& folder);
void writeCaseList(const Path& folder, const CaseListFile& file);

// The listed cases of the run, under their present names. There is a run for each scenario.
std::vector<Run> withListedCases(const Run& run, const CaseList& cases);

}  // namespace pyro
