// Fills the pad of every block in place, from the next block or else from the next level. It reads no
// pad, so one dispatch serves all levels.
// permute: field
#version 460
#define IN_LEVELS 1
#include "lib/flow_block.glsl"

layout(binding = 0) uniform sampler3D field;
layout(binding = 1, VECTOR_FORMAT) writeonly uniform image3D padded;

vec4 fetchStored(int level, ivec3 cell) {
  cell = withinLevel(level, cell);
  return texelFetch(field, flowTexelOf(flowSlotOf(OWN, level, cell), cell), 0);
}

vec4 valueOf(ivec3 cell) {
  if (endsSearch(flowSlotOf(OWN, ownLevel, cell), ownLevel)) return fetchStored(ownLevel, cell);
  vec4 sum = vec4(0.0);
  [[unroll]] for (int corner = 0; corner < 8; ++corner) {
    vec3 weight = mix(vec3(0.75), vec3(0.25), bvec3(cornerOffset(corner)));
    ivec3 parent = (cell >> 1) + (2 * (cell & 1) - 1) * cornerOffset(corner);
    sum += weight.x * weight.y * weight.z * fetchStored(ownLevel + 1, parent);
  }
  return sum;
}

// A pad is three squares, each with one of its edges, and a corner.
const int SIDE = FLOW_CELLS + 1;
const int TEXELS_OF_A_SQUARE = FLOW_CELLS * SIDE;

ivec3 placeInPad(int index) {
  int square = index / TEXELS_OF_A_SQUARE;
  int rest = index % TEXELS_OF_A_SQUARE;
  if (square == 0) return ivec3(rest % SIDE, rest / SIDE, FLOW_CELLS);
  if (square == 1) return ivec3(rest % FLOW_CELLS, FLOW_CELLS, rest / FLOW_CELLS);
  return square == 2 ? ivec3(FLOW_CELLS, rest % SIDE, rest / SIDE) : ivec3(FLOW_CELLS);
}

void main() {
  if (!enterFlowBlock(ALL_LEVELS, ivec3(1), false)) return;
  ivec3 cells[CELLS];
  vec4 values[CELLS];
  FOR_EACH_OWN(i) {
    int index = (int(gl_WorkGroupID.x) * CELLS + i) * GROUP_THREADS + int(gl_LocalInvocationIndex);
    cells[i] = index <= 3 * TEXELS_OF_A_SQUARE ? flowBlock.first + placeInPad(index) : ivec3(-1);
    if (inside(cells[i], sizeOfLevel(ownLevel))) values[i] = valueOf(cells[i]);
  }
  FOR_EACH_OWN(i) {
    if (inside(cells[i], sizeOfLevel(ownLevel))) imageStore(padded, storedAt(cells[i]), storable(values[i]));
  }
}
