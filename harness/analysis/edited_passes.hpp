// A pass that is named by a hash of its shader gets another name when that shader is edited, which
// is just when the gate must hold it to its old time.
#pragma once

#include "record/run.hpp"

namespace pyro {

// The new names of such passes, by their old ones. A pass is taken to be an edit of one that is
// gone if it has the same place in the order of the passes, and the same name but for the hash.
std::map<std::string, std::string> editedPasses(const CaseRecord& before, const CaseRecord& after);
CaseRecord withPassesRenamed(CaseRecord record, const std::map<std::string, std::string>& names);

}  // namespace pyro
