// Copies a four-channel field into another image, which may have the other precision.
// permute: field
#version 460
#include "lib/field.glsl"

// A parameter, because imageSize() costs more than the copy.
layout(push_constant) uniform SizeBlock {
  ivec3 size;
};
layout(binding = 0) uniform sampler3D source;
layout(binding = 1, VECTOR_FORMAT) restrict writeonly uniform image3D target;

void main() {
  vec4 values[CELLS];
  FOR_EACH_OWN(i) values[i] = fetchClamped(source, ownCell(i), size);
  FOR_EACH_OWN(i) {
    if (inside(ownCell(i), size)) imageStore(target, ownCell(i), storable(values[i]));
  }
}
