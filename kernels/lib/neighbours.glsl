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

struct Neighbours {
  vec4 own;
  vec4 beyond[6];  // by face
} neighbours[CELLS];

ivec3 placeInTile(int i) {
  return ivec3(gl_LocalInvocationID) * ivec3(CELLS_X, CELLS_Y, CELLS_Z) + ownOffset(i);
}

int indexInTile(ivec3 place) {
  return (place.z * TILE_Y + place.y) * TILE_X + place.x;
}

// Where the neighbour on a side (-1 or 1) of an axis comes from.
bool isOwn(int i, int axis, int side) {
  return inside(ownOffset(i) + side * unitAlong(axis), ivec3(CELLS_X, CELLS_Y, CELLS_Z));
}

bool isInTile(int i, int axis, int side) {
  if (PATH == 0 || axis == 2) return false;
  return placeInTile(i)[axis] != (side < 0 ? 0 : (axis == 0 ? TILE_X : TILE_Y) - 1);
}

#define FOR_EACH_FACE(face) [[unroll]] for (int face = 0; face < 6; ++face)

void gatherNeighbours(sampler3D field) {
  FOR_EACH_OWN(i) neighbours[i].own = fetchOwn(field, ownCell(i));
  FOR_EACH_OWN(i) FOR_EACH_FACE(face) {
    int axis = face >> 1;
    int side = 2 * (face & 1) - 1;
    if (isOwn(i, axis, side)) {
      neighbours[i].beyond[face] = neighbours[i + side * ivec3(1, CELLS_X, CELLS_X * CELLS_Y)[axis]].own;
    } else if (!isInTile(i, axis, side)) {
      neighbours[i].beyond[face] = fetch(field, ownCell(i) + side * unitAlong(axis));
    }
  }
  if (PATH == 0) return;
  FOR_EACH_OWN(i) tile[indexInTile(placeInTile(i))] = neighbours[i].own.LATERAL;
  barrier();
  FOR_EACH_OWN(i) FOR_EACH_FACE(face) {
    int axis = face >> 1;
    int side = 2 * (face & 1) - 1;
    if (isOwn(i, axis, side) || !isInTile(i, axis, side)) continue;
    neighbours[i].beyond[face].LATERAL = tile[indexInTile(placeInTile(i) + side * unitAlong(axis))];
  }
}

vec4 across(int i, int axis) {
  return neighbours[i].beyond[2 * axis + 1] - neighbours[i].beyond[2 * axis];
}

#endif
