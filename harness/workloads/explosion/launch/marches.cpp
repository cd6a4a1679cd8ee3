#include "explosion/launch/marches.hpp"

#include "shared/params.h"
#include "workload/kernel.hpp"

namespace pyro::explosion {

Marches planMarches(const MarchWork& work, int processors) {
  constexpr int turnsTried = 8;
  const int fewest = groupsFor(work.depth, work.mostPlanes);
  const int firstTurns = groupsFor(fewest * work.tiles, processors);
  Marches best;
  // The processors take their groups in turns. Each candidate fills a number of turns.
  for (int turns = firstTurns; turns < firstTurns + turnsTried; ++turns) {
    const int planes = kernels::planesOfMarch(work.depth, turns * processors / work.tiles);
    const int count = groupsFor(work.depth, planes);
    const int steps = groupsFor(count * work.tiles, processors) * (planes + work.repeatedPlanes);
    if (best.steps == 0 || steps < best.steps) best = {count, steps};
  }
  return best;
}

}  // namespace pyro::explosion
