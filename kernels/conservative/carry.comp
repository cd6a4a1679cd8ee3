// A sweep of conservative advection.
// permute: field
#version 460
#include "lib/carry_row.glsl"

layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newScalarsImage;
layout(binding = 6, SCALAR_FORMAT) restrict writeonly uniform image3D newGasImage;

void finish(ivec3 cell, vec4 newScalars, float newGas) {
  imageStore(newScalarsImage, cell, storable(newScalars, cell));
  imageStore(newGasImage, cell, storable(vec4(newGas), cell));
}
