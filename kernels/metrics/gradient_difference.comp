// Sums of squares of the gradients of pressure - converged and of converged, as the projection
// takes them.
#version 460
#include "lib/stencil.glsl"
#include "lib/reduce.glsl"

layout(binding = 2) uniform sampler3D pressure;
layout(binding = 3) uniform sampler3D converged;

vec2 bothAt(ivec3 cell) {
  float expected = texelFetch(converged, cell, 0).x;
  return vec2(texelFetch(pressure, cell, 0).x - expected, expected);
}

void main() {
  Level level = solver.level;
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(cell, level.size) {
    uint faces = facesAt(level.size, 0, cell);
    vec2 own = bothAt(cell);
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      vec2 across = vec2(0.0);
      [[unroll]] for (int side = -1; side <= 1; side += 2) {
        int face = 2 * axis + max(side, 0);
        ivec3 next = cell + side * unitAlong(axis);
        bool within = inside(next, level.size);
        bool closed = blocks(faces, face) || (!within && blocks(level.walls, face));
        across += float(side) * (closed ? own : within ? bothAt(next) : -own);
      }
      total.sums.xy += across * across;
    }
  }
  writePartial(total, false);
}
