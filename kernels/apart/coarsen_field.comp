// Brings a field of the scalars' grid onto that of the velocity, by the mean of each cell's parts.
// permute: field
#version 460
#include "lib/field.glsl"
#include "lib/faces.glsl"

layout(push_constant) uniform CoarsenBlock {
  ivec3 size;
  int isPressure;  // which is in units of the cell's size, and 0 in solids
};
layout(binding = 0) uniform sampler3D source;
layout(binding = 2, VECTOR_FORMAT) restrict writeonly uniform image3D target;

void main() {
  ivec3 cell = ownCell(0);
  if (!inside(cell, size)) return;
  vec4 mean = vec4(0.0);
  for (int i = 0; i < RATIO * RATIO * RATIO; ++i) {
    ivec3 part = cell * RATIO + ivec3(i % RATIO, i / RATIO % RATIO, i / (RATIO * RATIO));
    mean += fetchClamped(source, part, textureSize(source, 0)) / (RATIO * RATIO * RATIO);
  }
  if (isPressure != 0) mean = isSolid(facesAt(size, 0, cell)) ? vec4(0.0) : mean / RATIO;
  imageStore(target, cell, storable(mean));
}
