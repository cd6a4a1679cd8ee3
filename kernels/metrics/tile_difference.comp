// For each channel, the mean of |field - reference| in the tile of cells where it is largest. With
// ADAPTIVE the field is the velocity.
// permute: storage +flow
#version 460
#define ANY_ATLAS
#include "lib/levels.glsl"
#include "lib/reduce.glsl"
#include "lib/storage.glsl"

layout(push_constant) uniform SizeBlock {
  ivec3 size;
};
layout(binding = 1) uniform sampler3D field;
layout(binding = 2) uniform sampler3D reference;

vec4 meanDifferenceIn(ivec3 tile) {
  ivec3 sides = min(size - tile * TILE_SIDE, TILE_SIDE);
  int cells = sides.x * sides.y * sides.z;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < cells; ++i) {
    ivec3 cell = tile * TILE_SIDE + placeIn(sides, i);
#if ADAPTIVE
    sum += abs(fetchInLevels(SOURCE, field, 0, cell) - fetchInLevels(OWN, reference, 0, cell));
#else
    sum += abs(texelFetch(field, texelOf(SOURCE, cell), 0) - texelFetch(reference, texelOf(OWN, cell), 0));
#endif
  }
  return sum / float(cells);
}

void main() {
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(tile, ((size + TILE_SIDE - 1) / TILE_SIDE)) total.more = max(total.more, meanDifferenceIn(tile));
  writePartial(total, true);
}
