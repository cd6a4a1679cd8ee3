// The emitters, combustion and cooling, and clean air in the solids.
// permute: field storage
#version 460
#include "lib/contents.glsl"
#include "lib/own_cell.glsl"

layout(binding = 2) uniform sampler3D scalars;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;
layout(binding = 4, SCALAR_FORMAT) restrict writeonly uniform image3D burnImage;

void main() {
  if (!enterBlock()) return;
  vec4 values[CELLS];
  FOR_EACH_OWN(i) values[i] = texelFetch(scalars, min(storedCell(i), grid.size - 1) + cellToTexel, 0);
  FOR_EACH_OWN(i) {
    ivec3 cell = storedCell(i);
    float burn = reactIn(cell, values[i]);
    STORE_CARRIED(newScalars, cell, values[i]);
    STORE_CARRIED(burnImage, cell, vec4(burn));
    noteContents(cell, values[i]);
  }
  storeContents();
}
