// Curl, confinement and divergence in one pass over memory. A group is a tile in x and y that
// marches along z. Each stage works one plane behind the stage before it, finds its z neighbours
// in registers and the others in shared memory, and is right one cell less far out.
// Memory is not its limit, and more rows a thread or subgroup shuffles make it slower on an H100.
//
// A kernel defines finish(), and STAGGERED as 0 or 1. A staggered texel becomes the velocity at its
// centre as the upper faces arrive: two from the neighbours, and one with the next plane.
#ifndef CONFINE_MARCH_GLSL
#define CONFINE_MARCH_GLSL
#include "lib/confine_shared.glsl"
#include "lib/vorticity.glsl"
#include "lib/divergence.glsl"
#include "lib/obstacles.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;
#define ARRAY rhs
#define ARRAY_BINDING 4
#define ARRAY_WRITTEN
#include "lib/array.glsl"

struct Confined {
  ivec3 at;
  uint walls;
  uint faces;
  vec4 stored;
  vec3 unconfined;
  // The force of confinement, added to the velocity unless STAGGERED. Of a neighbour there is
  // the part along the axis on which it lies.
  vec4 own;
  vec3 before;
  vec3 after;
};

void finish(Confined cell);

#if IN_LEVELS
// A thread's column passes through the group's layer of blocks, and ends in the layers on both sides.
uint columnSlots[3];
// The first and the last plane in which that column is confined.
ivec2 confinedPlanes;

void enterColumn(ivec2 column) {
  bool hasReach[3];
  [[unroll]] for (int layer = 0; layer < 3; ++layer) {
    ivec3 cell = ivec3(column, flowBlock.first.z + (layer - 1) * FLOW_CELLS);
    columnSlots[layer] = flowSlotOf(OWN, ownLevel, withinLevel(ownLevel, cell));
    hasReach[layer] = hasReachInPlane(cell);
  }
  confinedPlanes = flowBlock.first.z + ivec2(hasReach[0] ? -FLOW_CELLS : CONFINEMENT_REACH,
                                             FLOW_CELLS - 1 + (hasReach[2] ? FLOW_CELLS : -CONFINEMENT_REACH));
  if (!hasReach[1]) confinedPlanes = ivec2(1, 0);
}

bool confines(int plane) {
  return plane >= confinedPlanes.x && plane <= confinedPlanes.y;
}

vec4 load(ivec3 cell) {
  cell = clamp(cell, ivec3(0), grid.size - 1);
  int plane = cell.z - flowBlock.first.z;
  uint slot = plane < 0 ? columnSlots[0] : plane < FLOW_CELLS ? columnSlots[1] : columnSlots[2];
  return texelFetch(velocity, flowTexelOf(slot, cell), 0);
}
#else
void enterColumn(ivec2 column) {}

bool confines(int plane) {
  return true;
}

vec4 load(ivec3 cell) {
  return fetchClamped(velocity, cell, grid.size + STAGGERED);
}
#endif

// An FP16 texel waits in two registers until its plane is finished. An FP32 one would spill on
// Intel's cards, and is fetched again.
uvec2 packedTexel(vec4 texel) {
  return uvec2(packHalf2x16(texel.xy), packHalf2x16(texel.zw));
}

vec4 unpackedTexel(uvec2 texel) {
  return vec4(unpackHalf2x16(texel.x), unpackHalf2x16(texel.y));
}

const int HALO = 3;

// One by one: the validation layer misreads a converted vector of specialization constants.
ivec2 groupTile() {
  return ivec2(int(gl_WorkGroupSize.x), int(gl_WorkGroupSize.y));
}

// The group owns the cells from `first` up to `end`.
void march(ivec3 first, ivec3 end, bool amongSolids) {
  ivec2 tile = groupTile();
  ivec2 local = ivec2(gl_LocalInvocationID.xy);
  ivec2 column = first.xy + local - HALO;
  bool owned = all(greaterThanEqual(column, first.xy)) && all(lessThan(column, end.xy));
  int firstPlane = first.z;
  int endPlane = end.z;
  enterColumn(column);

  // At the edge of the grid, a cell is its own neighbour.
  int own = int(gl_LocalInvocationIndex);
  ivec2 strides = ivec2(1, tile.x);
  ivec2 below = own - strides * ivec2(greaterThan(min(local, column), ivec2(0)));
  ivec2 above = own + strides * ivec2(greaterThan(min(tile - local, grid.size.xy - column), ivec2(1)));
  // But its upper faces lie in the next texel even there.
  ivec2 beyond = own + strides * ivec2(greaterThan(tile - local, ivec2(1)));

  uint sideWalls = wallsAt(ivec3(column, 0), 0) | wallsAt(ivec3(column, 0), 1);

  // The digit in a name says how many planes behind the newest it lies.
  vec4 next = load(ivec3(column, firstPlane - HALO));
  uvec2 kept1 = uvec2(0), kept2 = uvec2(0), kept3 = uvec2(0);
  vec3 velocity3 = vec3(0.0);
  vec4 velocity1 = vec4(0.0), velocity2 = vec4(0.0), curl2 = vec4(0.0), confined3 = vec4(0.0);
  float magnitude3 = 0.0, confinedZ4 = 0.0;
  uint faces1 = 0u, faces3 = 0u;
  int z = firstPlane - HALO;
  while (z < endPlane + HALO) [[unroll]] for (int turn = 0; turn < 2; ++turn, ++z) {
    int copy = turn % COPIES * GROUP_THREADS;
    vec4 velocity0 = next;
    uvec2 kept0 = packedTexel(next);
    if (STAGGERED != 0) velocity1.z = 0.5 * (velocity1.z + velocity0.z);
    next = load(ivec3(column, z + 1));
    vec4 fetched3 = fetch(velocity, ivec3(column, z - 3));
    uint faces2 = faces1;
    if (amongSolids) faces1 = facesOf(ivec3(column, z - 1));
    if (COPIES == 1) barrier();
    share(copy + own, velocity1.xyz, curl2.w, confined3.xy, velocity0.xy);
    barrier();
    velocity0.xy = atTheCentre(velocity0.xy, copy + beyond);
    vec4 left = sharedAlongX(copy + below.x), right = sharedAlongX(copy + above.x);
    vec4 down = sharedAlongY(copy + below.y), up = sharedAlongY(copy + above.y);
    vec3 acrossX = right.xyz - left.xyz;
    vec3 acrossY = up.xyz - down.xyz;

    vec4 curl1;
    curl1.xyz = curlOf(vec3(0.0, acrossX.xy), vec3(acrossY.x, 0.0, acrossY.y),
                       velocity0.xyz - velocity2.xyz);
    curl1.w = length(curl1.xyz);

    float riseZ = (z - 1 < grid.size.z ? curl1.w : curl2.w) - (z > 2 ? magnitude3 : curl2.w);
    vec4 confined2 = STAGGERED != 0 ? vec4(0.0) : velocity2;
    if (!isSolid(faces2) && confines(z - 2)) {
      confined2.xyz += confinement(curl2.xyz, curl2.w, vec3(acrossX.z, acrossY.z, riseZ));
    }

    ivec3 cell = ivec3(column, z - 3);
    if (owned && cell.z >= firstPlane && cell.z < endPlane) {
      vec3 before = vec3(left.w, down.w, cell.z > 0 ? confinedZ4 : confined3.z);
      vec3 after = vec3(right.w, up.w, cell.z + 1 < grid.size.z ? confined2.z : confined3.z);
      vec4 stored3 = FIELD_HALF != 0 ? unpackedTexel(kept3) : fetched3;
      finish(Confined(cell, sideWalls | wallsAt(cell, 2), faces3, stored3, velocity3, confined3, before, after));
    }
    kept3 = kept2;
    kept2 = kept1;
    kept1 = kept0;
    velocity3 = velocity2.xyz;
    velocity2 = velocity1;
    velocity1 = velocity0;
    magnitude3 = curl2.w;
    curl2 = curl1;
    confinedZ4 = confined3.z;
    confined3 = confined2;
    faces3 = faces2;
  }
}

void main() {
  ivec2 tile = groupTile() - 2 * HALO;
#if IN_LEVELS
  if (!enterCells()) return;
  int across = (FLOW_CELLS + tile.x - 1) / tile.x;
  int part = int(gl_WorkGroupID.x);
  ivec3 first = flowBlock.first + ivec3(ivec2(part % across, part / across) * tile, 0);
  ivec3 end = min(min(first + ivec3(tile, FLOW_CELLS), flowBlock.first + FLOW_CELLS), grid.size);
  if (any(greaterThanEqual(first, end))) return;
  // With two loops that wait at barriers, lavapipe 22 gets this kernel wrong.
  march(first, end, OBSTACLES && ownLevel == 0);
#else
  ivec3 block = ivec3(tile, planesOfMarch(grid.size.z, int(gl_NumWorkGroups.z)));
  ivec3 first = ivec3(gl_WorkGroupID) * block;
  ivec3 end = min(first + block, grid.size);
  // Most groups are far from any obstacle, and get a loop that knows of none.
  if (OBSTACLES && nearAnObstacle(metresOf(first - 1), metresOf(end), grid.time)) {
    march(first, end, true);
  } else {
    march(first, end, false);
  }
#endif
}

#endif
