// Which blocks the shadow needs: those that the blur brings to an active block of the scalars, or
// to the surface of an obstacle.
#version 460
#define SPARSE 1
#include "lib/choice.glsl"
#include "lib/obstacles.glsl"

layout(push_constant) uniform ShadowBlock {
  ShadowBlockParams shadow;
};

void main() {
  ivec3 block = ivec3(gl_WorkGroupID);
  // A sample takes in cells up to one away. The range ends at the far side of those.
  ivec3 first = max(block * BLOCK_CELLS - shadow.reach - 1, 0);
  ivec3 end = min(lastCellOf(OWN, block) + shadow.reach + 2, ownLayout.size);
  ivec3 low = blockOf(SOURCE, max(first * sourceLayout.size / ownLayout.size - 1, 0));
  ivec3 high = blockOf(SOURCE, end * sourceLayout.size / ownLayout.size);
  bool wanted = false;
  FOR_EACH_SHARED(low, high) wanted = slotOf(SOURCE, SHARED_PLACE(low, high)) != AIR_SLOT || wanted;

  // An obstacle outside the box takes its shadow from the edge.
  vec3 cellSize = scene.extent / vec3(ownLayout.size);
  vec3 from = mix(vec3(first) * cellSize, vec3(-NO_HIT), equal(first, ivec3(0)));
  vec3 to = mix(vec3(end) * cellSize, vec3(NO_HIT), equal(end, ownLayout.size));
  wanted = wanted || OBSTACLES && nearAnObstacle(from - shadow.surfaceOffset, to + shadow.surfaceOffset, shadow.time);
  decide(wanted ? BLOCK_WANTED : BLOCK_EMPTY);
}
