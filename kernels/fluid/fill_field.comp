// Gives every cell of a four-channel field one value. A clear would do the same, but NVIDIA's
// driver speeds up all later passes over a colour once it has been cleared to often enough.
// permute: field
#version 460
#include "lib/field.glsl"

layout(push_constant) uniform FillBlock {
  vec4 value;
  ivec3 size;
};
layout(binding = 0, VECTOR_FORMAT) restrict writeonly uniform image3D target;

void main() {
#if FIELD_HALF
  vec4 stored = nearestHalf(value);
#else
  vec4 stored = value;
#endif
  if (inside(ownCell(0), size)) imageStore(target, ownCell(0), stored);
}
