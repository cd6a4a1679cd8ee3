// Makes the flow through each face at which a level ends equal to that which the next level has there.
// The divergence has taken each cell's own velocity for it. The four faces under a coarse one share the
// difference evenly, so they keep their detail. A thread has the eight cells under a coarse one.
// permute: pressure
#version 460
#define IN_LEVELS 1
#define PRESSURE_PACKED 1
#include "lib/flow_block.glsl"

layout(binding = 2) uniform sampler3D velocity;
#define ARRAY rhs
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"

vec3 coarseVelocity(ivec3 cell) {
  return texelFetch(velocity, flowTexelOf(flowSlotOf(OWN, ownLevel + 1, cell), cell), 0).xyz;
}

// The children that lie at a face of their parent have this offset along its axis.
bool liesAt(int child, int face) {
  return cornerOffset(child)[face >> 1] == (face & 1);
}

// What each of the four faces lacks, outwards.
float missingOutflow(ivec3 parent, int face) {
  vec3 missing = 0.5 * (coarseVelocity(parent) + coarseVelocity(parent + stepAcross(face)));
  [[unroll]] for (int child = 0; child < 8; ++child) {
    if (liesAt(child, face)) missing -= 0.25 * texelFetch(velocity, storedAt(2 * parent + cornerOffset(child)), 0).xyz;
  }
  return dot(missing, vec3(stepAcross(face)));
}

void join(ivec3 parent) {
  float missing[6];
  bool any = false;
  [[unroll]] for (int face = 0; face < 6; ++face) {
    bool ends = isBorder(2 * parent + (face & 1), face);
    missing[face] = ends ? missingOutflow(parent, face) : 0.0;
    any = any || ends;
  }
  if (!any) return;
  [[unroll]] for (int child = 0; child < 8; ++child) {
    float outflow = 0.0;
    [[unroll]] for (int face = 0; face < 6; ++face) outflow += liesAt(child, face) ? missing[face] : 0.0;
    ivec3 cell = 2 * parent + cornerOffset(child);
    if (outflow != 0.0) rhsSetCell(ivec3(0), cell, rhsCell(ivec3(0), cell) + levelWidth() * outflow);
  }
}

void main() {
  if (!enterFlowBlock(ALL_LEVELS, ivec3(FLOW_CELLS / 2), false) || flowBlock.borders == 0u) return;
  if (inside(ownCell(0), sizeOfLevel(ownLevel + 1))) join(ownCell(0));
}
