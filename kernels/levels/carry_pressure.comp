// Brings the pressure of the last step into the blocks of this one, as the solver's first guess. The
// velocity has kept it in its fourth channel.
// permute: pressure
#version 460
#define IN_LEVELS 1
#define PRESSURE_PACKED 1
#include "lib/step.glsl"

layout(binding = 2) uniform sampler3D velocity;
#define ARRAY pressure
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  if (!enterCells()) return;
  float values[CELLS];
  FOR_EACH_OWN(i) values[i] = fetchInLevels(SOURCE, velocity, ownLevel, ownCell(i)).w;
  FOR_EACH_OWN(i) {
    // The padding of a row gets 0, whatever the slot has held before.
    bool isFluid = inside(ownCell(i), grid.size) && !isSolid(facesOf(ownCell(i)));
    pressureSetCell(grid.size, ownCell(i), isFluid ? values[i] : 0.0);
  }
}
