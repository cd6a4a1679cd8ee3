#pragma once

#include <set>

#include "shader/instrumenting/editor.hpp"

namespace pyro::shader {

// The blocks that an instruction branches to, or at which it says that paths merge.
std::vector<Id> successorsIn(const Instruction& each, const Editor& editor);

// The order in which a GPU takes the blocks when its threads have parted.
struct Flow {
  Flow(const Editor& editor, Id entryFunction);

  // For each function that the entry point reaches, the longest chain of calls that leads to it.
  std::map<Id, uint32_t> depths;
  // By label. The blocks of a branch or a loop come before the one where its paths merge, and the
  // body of a loop before the block that starts its next turn.
  std::map<Id, uint32_t> ranks;
  // The labels of those blocks that start a next turn.
  std::set<Id> continueTargets;
  // By the block where the paths of an `if` merge, the block that it starts in. They are here if no
  // path leaves on the way, so that the same threads run both.
  std::map<Id, Id> twins;
};

}  // namespace pyro::shader
