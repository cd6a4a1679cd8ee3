#pragma once

#include "analysis/history.hpp"
#include "base/table.hpp"

namespace pyro {

// A row for each run and case. A run at which the case changed has that change too.
Table historyTable(const std::vector<Run>& runs, const std::vector<Change>& changes);
// A row for each run, case and pass.
Table passHistoryTable(const std::vector<Run>& runs);
Json historyJson(const std::vector<Run>& runs, const std::vector<Change>& changes);

// These are for people.
Table timesTable(const std::vector<Run>& runs);
Table passTimesTable(const std::vector<Run>& runs);
Table changesTable(const std::vector<Run>& runs, const std::vector<Change>& changes);

}  // namespace pyro
