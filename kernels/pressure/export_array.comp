// Copies one of the solver's arrays into a one-channel image of its precision.
// permute: pressure layout
#version 460
#include "lib/pressure_layout.glsl"

layout(binding = 0, PRESSURE_FORMAT) restrict writeonly uniform image3D target;
#define ARRAY source
#define ARRAY_BINDING 2
#include "lib/array.glsl"

void main() {
  ivec3 size = imageSize(target);
  if (inside(ownCell(0), size)) imageStore(target, ownCell(0), vec4(sourceCell(size, ownCell(0))));
}
