// Combustion and cooling.
// permute: field
#version 460
#include "lib/reaction.glsl"

layout(binding = 2) uniform sampler3D scalars;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;
layout(binding = 4, SCALAR_FORMAT) restrict writeonly uniform image3D burnImage;

void main() {
  vec4 values[CELLS];
  FOR_EACH_OWN(i) values[i] = fetch(scalars, ownCell(i));
  FOR_EACH_OWN(i) {
    float burn = react(values[i]);
    STORE(newScalars, ownCell(i), values[i]);
    STORE(burnImage, ownCell(i), vec4(burn));
  }
}
