// Where a trace leaves the grid. Positions are in cells.
#ifndef OPEN_FACES_GLSL
#define OPEN_FACES_GLSL
#include "lib/step.glsl"

bvec3 openBelow() {
  return bvec3(!isWall(0), !isWall(2), !isWall(4));
}

bvec3 openAbove() {
  return bvec3(!isWall(1), !isWall(3), !isWall(5));
}

// How far a position lies beyond the open faces of each axis, after they are moved in by `inset`.
vec3 beyondOpenFaces(vec3 position, vec3 inset) {
  return max(mix(vec3(0.0), inset - position, openBelow()),
             mix(vec3(0.0), position + inset - vec3(grid.size), openAbove()));
}

bool crossesOpenFace(vec3 position) {
  return any(greaterThan(beyondOpenFaces(position, vec3(0.0)), vec3(0.0)));
}

// The values beyond an open face are the initial air's, and enter the interpolation. The outermost
// ones within lie `inset` from it.
float enteringShare(vec3 source, vec3 inset) {
  vec3 kept = 1.0 - clamp(beyondOpenFaces(source, inset), 0.0, 1.0);
  return 1.0 - kept.x * kept.y * kept.z;
}

float enteringShare(vec3 source) {
  return enteringShare(source, vec3(0.5));
}

#endif
