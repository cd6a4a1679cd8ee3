// From cells to modes along y or z. The two arrays may be one.
// permute: pressure
#version 460
#define PRESSURE_PACKED 1
#include "lib/modes.glsl"

#define ARRAY source
#define ARRAY_BINDING 2
#include "lib/array.glsl"
layout(binding = 3) writeonly buffer ModesBlock {
  vec4 modeQuads[];
};

void main() {
  vec4 cells[TURNS(LENGTH)];
  FOR_EACH_SHARED(i, cell, LENGTH) cells[i] = sourceRun(transform.size, runOnLine(cell));
  FOR_EACH_SHARED(i, cell, LENGTH) putCell(cell, cells[i]);
  fourierToShuffled();
  FOR_EACH_SHARED(i, mode, PAIRS) {
    ivec2 pair = pairOf(mode);
    if (pair.x > pair.y || !hasLine()) continue;
    vec4 modes[2];
    takeModes(pair, modes);
    modeQuads[quadOnLine(pair.x)] = modes[0];
    modeQuads[quadOnLine(pair.y)] = modes[1];
  }
}
