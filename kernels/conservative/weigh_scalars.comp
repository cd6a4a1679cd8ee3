// Sums of the scalars in the solids, and in the fluid.
#version 460
#include "lib/obstacles.glsl"
#define PARTIALS_BINDING 3
#include "lib/reduce.glsl"
#include "lib/step.glsl"

layout(binding = 2) uniform sampler3D scalars;

void main() {
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(cell, grid.size) {
    vec4 values = texelFetch(scalars, cell, 0);
    bool solid = obstacleAt(metresOf(cell), grid.time) >= 0;
    total.sums += solid ? values : vec4(0.0);
    total.more += solid ? vec4(0.0) : values;
  }
  writePartial(total, false);
}
