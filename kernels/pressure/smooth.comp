// Half a sweep of red-black Gauss-Seidel or SOR: relaxes the cells of one colour, in place.
// permute: pressure layout +levels
#version 460
#include "lib/stencil.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 3
#include "lib/array.glsl"

void main() {
  if (!enterRuns()) return;
  Level level = levelAt(ownLevel);
  ivec3 extent = runExtent(level);
#if !PRESSURE_PACKED
  // The textbook way: a thread a cell, and those of the other colour have nothing to do.
  ivec3 cell = ownPlace(0);
  if (((cell.x + cell.y + cell.z) & 1) != solver.colour) return;
#endif
  // All loads come before the first store, which they could otherwise not overtake.
  Values result[CELLS];
  FOR_EACH_OWN(i) {
    Run run = Run(min(ownPlace(i), extent - 1), solver.colour);
    Values source = rhsRun(level.size, run);
    Neighbourhood around = pressureAround(level.size, run);
    result[i] = relaxed(balanceOf(level, run, around), around.centre, source, solver.omega);
  }
  FOR_EACH_OWN(i) {
    if (inside(ownPlace(i), extent)) {
      pressureSetRun(level.size, Run(ownPlace(i), solver.colour), result[i]);
    }
  }
}
