// What happens within one cell after advection, where the scalars and the velocity are stored apart.
#ifndef OWN_CELL_GLSL
#define OWN_CELL_GLSL
#include "lib/emitters.glsl"
#include "lib/reaction.glsl"
#include "lib/solid_cells.glsl"
#include "lib/storage.glsl"

// Emits, reacts, and empties a solid. Returns the fuel that burnt.
float reactIn(ivec3 cell, inout vec4 scalars) {
  scalars = emitted(Fluid(vec3(0.0), scalars), cell).scalars;
  float burn = react(scalars);
  // The `faces` are those of the velocity's grid.
  if (!OBSTACLES || obstacleAt(metresOf(cell), grid.time) < 0) return burn;
  scalars = cleanAir();
  return 0.0;
}

struct Restricted {
  vec4 scalars;  // only the temperature and the soot
  float burn;
};

// What the finer cells within a cell of the velocity add up to. One filtered sample is the mean of
// eight. Where the box ends within the cell, the lift is the mean of what is there and the burn a
// share of the whole cell, so that the force on the gas and the volume that it gains both hold.
Restricted restricted(ivec3 cell, sampler3D scalars, sampler3D burn) {
  // The smoke always lies in level 0.
  if (ownLevel > 0) return Restricted(vec4(0.0), 0.0);
  if (RATIO == 1) {
    ivec3 texel = texelOf(SOURCE, min(cell, grid.size - 1));
    return Restricted(texelFetch(scalars, texel, 0), texelFetch(burn, texel, 0).x);
  }
  vec3 sums = vec3(0.0);
  float cells = 0.0;
  [[unroll]] for (int octet = 0; octet < RATIO * RATIO * RATIO / 8; ++octet) {
    vec3 first = vec3(cell * RATIO + 2 * cornerOffset(octet));
    vec3 sides = clamp(vec3(grid.scalarsSize) - first, 0.0, 2.0);
    float count = sides.x * sides.y * sides.z;
    cells += count;
    Stored stored = locate(SOURCE, (first + 1.0) / vec3(grid.scalarsSize));
    if (stored.isAir) continue;
    sums += count * vec3(filtered(scalars, stored.place).zw, filtered(burn, stored.place).x);
  }
  return Restricted(vec4(0.0, 0.0, sums.xy / cells), sums.z / (RATIO * RATIO * RATIO));
}

// After the emitters, the buoyancy and the solids, with the burn in its fourth channel.
vec4 forcedVelocity(ivec3 cell, vec3 velocity, Restricted gas) {
  if (isSolid(facesOf(cell))) return vec4(solidContents(cell).velocity, 0.0);
  velocity = emitted(Fluid(velocity, vec4(0.0)), cell).velocity;
  return vec4(buoyed(Fluid(velocity, gas.scalars)), gas.burn);
}

#endif
