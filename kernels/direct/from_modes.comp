// From modes to cells along y or z. The two arrays may be one. Along y, which comes last, solid cells
// get 0.
// permute: pressure
#version 460
#define PRESSURE_PACKED 1
#include "lib/modes.glsl"

#define ARRAY target
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"
layout(binding = 3) readonly buffer ModesBlock {
  vec4 modeQuads[];
};

void main() {
  vec4 modes[TURNS(PAIRS)][2];
  FOR_EACH_SHARED(i, mode, PAIRS) {
    modes[i] = vec4[](modeQuads[quadOnLine(mode)], modeQuads[quadOnLine(pairOf(mode).y)]);
  }
  FOR_EACH_SHARED(i, mode, PAIRS) {
    if (mode <= pairOf(mode).y) putModes(pairOf(mode), modes[i]);
  }
  fourierFromShuffled();
  if (!hasLine()) return;
  FOR_EACH_SHARED(i, cell, LENGTH) {
    vec4 values = takeCell(cell);
    if (OBSTACLES && transform.axis == 1) {
      values = mix(values, vec4(0.0), equal(facesOfQuad(faceQuads[quadOnLine(cell)]) & 0xFFu, uvec4(SOLID_CELL)));
    }
    targetSetRun(transform.size, runOnLine(cell), values);
  }
}
