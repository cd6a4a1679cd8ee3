// Which runs follow one another in a history.
#pragma once

#include "record/run.hpp"

namespace pyro {

// The line of development that a run with these labels belongs to. It is empty for the trunk, which
// is `main`, `master` or no branch at all. A pull request is a branch of its own.
std::string branchOf(const Labels& labels);
// "the trunk", or the branch's name.
std::string describeBranch(const std::string& branch);

bool haveSameModelAndBranch(const Run& first, const Run& second);

// A series is the runs of one scenario on one GPU model and branch. The runs lie in one array, in
// order of time. The series that ends last comes last.
std::vector<std::vector<const Run*>> seriesIn(const std::vector<const Run*>& runs);

}  // namespace pyro
