// Which files in a folder are a run's own, so that nothing of the user's is replaced or removed.
#pragma once

#include "base/ledger.hpp"
#include "record/run.hpp"

namespace pyro {

// The list that the run in the folder has kept.
Ledger ledgerOfRun(const Path& folder);
// A run of version 1 kept no list, and a copy of a run may lack it. This adds the files that such a
// run's own records name. `arrays` are the names that the .npy files of a grid may have.
void adoptUnlistedRun(Ledger& ledger, const FindWorkload& find,
                      const std::vector<std::string>& arrays);

// Makes the folder count as a run. While the result lives, each file that is written there is
// listed.
[[nodiscard]] WriteWatch beginRun(Ledger& ledger);
void removeRun(Ledger& ledger);

// Fails if a run would have to overwrite a file that no run wrote.
void refuseForeignFiles(const Ledger& ledger);
// Also fails if no run has used the folder, and yet it has a subfolder that a run writes into.
void refuseForeignFolder(const Ledger& ledger);
// Also fails, with the `cure`, if the folder holds a run.
void refuseToOverwriteRun(const Ledger& ledger,
                          std::string_view cure = "give --force to replace it");

// Whether the reports of a run were all written.
bool hasReports(const Path& folder);
// Removes what hasReports() looks for.
void markUnreported(const Ledger& ledger);

}  // namespace pyro
