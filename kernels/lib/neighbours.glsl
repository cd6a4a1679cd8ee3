// The six neighbours of each of a thread's cells. Path 0 fetches them all. On path 1 a group
// shares its cells, so that along x and y only those beyond its border are fetched: on some GPUs
// the texture units limit these kernels before the memory does.
//
// A kernel defines Lateral and LATERAL, the type and the channels that it needs along x and y.
#ifndef NEIGHBOURS_GLSL
#define NEIGHBOURS_GLSL
#include "lib/step.glsl"

const int TILE_X = int(gl_WorkGroupSize.x) * CELLS_X;
const int TILE_Y = int(gl_WorkGroupSize.y) * CELLS_Y;
shared Lateral tile[PATH * (GROUP_THREADS * CELLS - 1) + 1];

// By axis.
struct Neighbours {
  vec4 own;
  vec4 below[3];
  vec4 above[3];
} neighbours[CELLS];

ivec3 placeInTile(int i) {
  return ivec3(gl_LocalInvocationID) * ivec3(CELLS_X, CELLS_Y, CELLS_Z) + ownOffset(i);
}

int indexInTile(ivec3 place) {
  return (place.z * TILE_Y + place.y) * TILE_X + place.x;
}

// -1 or 1 at the tile's border along an axis, and 0 within it.
int sideOf(int i, int axis) {
  return placeInTile(i)[axis] == 0 ? -1 : placeInTile(i)[axis] == (axis == 0 ? TILE_X : TILE_Y) - 1 ? 1 : 0;
}

void gatherNeighbours(sampler3D field) {
  Lateral beyondTile[CELLS][2];
  FOR_EACH_OWN(i) {
    neighbours[i].own = fetch(field, ownCell(i));
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      if (PATH == 0 || axis == 2) {
        neighbours[i].below[axis] = fetch(field, ownCell(i) - unitAlong(axis));
        neighbours[i].above[axis] = fetch(field, ownCell(i) + unitAlong(axis));
      } else if (sideOf(i, axis) != 0) {
        beyondTile[i][axis] = fetch(field, ownCell(i) + sideOf(i, axis) * unitAlong(axis)).LATERAL;
      }
    }
  }
  if (PATH == 0) return;
  FOR_EACH_OWN(i) tile[indexInTile(placeInTile(i))] = neighbours[i].own.LATERAL;
  barrier();
  FOR_EACH_OWN(i) [[unroll]] for (int axis = 0; axis < 2; ++axis) {
    int below = indexInTile(placeInTile(i) - unitAlong(axis));
    int above = indexInTile(placeInTile(i) + unitAlong(axis));
    neighbours[i].below[axis].LATERAL = sideOf(i, axis) < 0 ? beyondTile[i][axis] : tile[below];
    neighbours[i].above[axis].LATERAL = sideOf(i, axis) > 0 ? beyondTile[i][axis] : tile[above];
  }
}

vec4 across(int i, int axis) {
  return neighbours[i].above[axis] - neighbours[i].below[axis];
}

#endif
