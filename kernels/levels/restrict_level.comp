// Restricts the residual of one level into the right-hand side of the next, in the same array. That
// level's correction is still 0. A thread has four coarse cells along x.
// permute: pressure
#version 460
#define IN_LEVELS 1
#define PRESSURE_PACKED 1
#include "lib/stencil.glsl"

#define ARRAY correction
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  if (!enterFlowBlock(solver.mode, PLACES_IN_A_BLOCK / ivec3(1, 2, 2), false)) return;
  Level level = levelAt(ownLevel);
  ivec3 place = ownCell(0) * ivec3(1, 2, 2);
  if (!inside(place, runExtent(level))) return;
  // In both colours, a lane lies under the same coarse cell.
  vec4 sums = vec4(0.0);
  [[unroll]] for (int row = 0; row < 4; ++row) FOR_EACH_COLOUR(colour) {
    Run run = Run(place + cornerOffset(2 * row), colour);
    sums += residualOf(level, run, correctionAround(level.size, run, false), rhsRun(level.size, run));
  }
  // As in coarseRhs() of lib/transfer.glsl.
  sums = storablePressure(0.5 * sums);
  ivec3 first = ownCell(0) * ivec3(4, 1, 1);
  int number = numberAt(ownLevel + 1, first);
  [[unroll]] for (int lane = 0; lane < 4; ++lane) rhsCells[cellInBlock(number, first + ivec3(lane, 0, 0))] = StoredCell(sums[lane]);
}
