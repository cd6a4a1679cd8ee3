// The soot that a sweep of conservative advection is about to move through the open faces.
#version 460
#include "lib/carry.glsl"
#include "lib/outflow.glsl"

float sootLeaving(ivec3 cell, int face) {
  int index = cell[AXIS] + (face & 1);
  return (2 * (face & 1) - 1) * fluxThrough(Line(cell, AXIS), index).scalars.w;
}

void main() {
  countOutflow(2 * AXIS, 2 * AXIS + 2);
}
