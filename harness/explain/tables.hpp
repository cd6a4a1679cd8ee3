// The tables of an explanation, from the cases that explainCases() gives.
#pragma once

#include "base/table.hpp"

namespace pyro::explain {

// These are lines.csv, bounds.csv and faults.csv.
Table linesTable(const JsonArray& cases);
Table boundsTable(const JsonArray& cases);
Table faultsTable(const JsonArray& cases);

// The passes of one case, for people.
Table passesTable(const Json& subject);
// The counts of the passes that have changed by more than their error, for people.
Table changesTable(const Json& before, const Json& after);

}  // namespace pyro::explain
