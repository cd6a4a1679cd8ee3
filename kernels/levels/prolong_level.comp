// Adds the next level's correction to that of this one, in the same array. A group spans the rows of a
// block, and first brings the coarse cells around it into shared memory.
// permute: pressure
#version 460
#define IN_LEVELS 1
#define PRESSURE_PACKED 1
#define WITH_PROLONGATION
#include "lib/transfer.glsl"

#define ARRAY correction
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"

const int TILE_X = FLOW_CELLS / 2 + 2;
const int TILE_Y = int(gl_WorkGroupSize.y) * CELLS_Y / 2 + 2;
const int TILE_Z = int(gl_WorkGroupSize.z) * CELLS_Z / 2 + 2;
shared float tile[TILE_X * TILE_Y * TILE_Z];

ivec3 tileCorner() {
  return (groupCorner * ivec3(8, 1, 1) >> 1) - 1;
}

float coarseCorrection(Level coarse, ivec3 cell) {
  return tile[indexIn(ivec3(TILE_X, TILE_Y, TILE_Z), cell - tileCorner())];
}

void main() {
  if (!enterRuns()) return;
  Level fine = levelAt(ownLevel);
  Level coarse = levelAt(ownLevel + 1);
  for (int i = int(gl_LocalInvocationIndex); i < TILE_X * TILE_Y * TILE_Z; i += GROUP_THREADS) {
    ivec3 cell = tileCorner() + placeIn(ivec3(TILE_X, TILE_Y, TILE_Z), i);
    tile[i] = correctionOnLevel(ownLevel + 1, withinLevel(ownLevel + 1, cell));
  }
  barrier();
  FOR_EACH_OWN(i) FOR_EACH_COLOUR(colour) {
    Run run = Run(ownPlace(i), colour);
    if (!inside(run.at, runExtent(fine))) continue;
    vec4 values = correctionRun(fine.size, run);
    [[unroll]] for (int lane = 0; lane < 4; ++lane) {
      values[lane] += prolonged(fine, coarse, ivec3(min(columnsOf(run)[lane], fine.size.x - 1), run.at.yz));
    }
    correctionSetRun(fine.size, run, values);
  }
}
