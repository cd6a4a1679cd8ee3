#pragma once

// How the groups of a kernel that marches along z share the depth of the grid.

namespace pyro::explosion {

struct MarchWork {
  int tiles = 1;  // that cover a plane
  int depth = 1;
  int repeatedPlanes = 0;  // that a march reads before its own and after them
  int mostPlanes = 2;      // that a march may own
};

struct Marches {
  int count = 1;  // of each tile; planesOfMarch() gives their length
  int steps = 0;  // of the busiest processor
};

// Long marches repeat less, and many keep every processor busy to the end.
Marches planMarches(const MarchWork& work, int processors);

}  // namespace pyro::explosion
