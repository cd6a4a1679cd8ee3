// The share of the light that reaches each shadow cell, from one sample a cell. A thread follows a
// ray from the lit side through every plane of the grid, and in each lights the cell nearest to it.
// A ray that leaves by a side comes in again opposite, as fresh light, so every cell has one ray.
// permute: field storage
#version 460
#include "lib/shadow.glsl"
#include "lib/obstacles.glsl"

// In every block that holds the cell.
void storeAnywhere(ivec3 cell, float value) {
#if SPARSE
  ivec3 home = ivec3(uvec3(cell) / uint(BLOCK_CELLS));
  ivec3 repeats = ivec3(equal(cell, home * BLOCK_CELLS));
  int axes = repeats.x | repeats.y << 1 | repeats.z << 2;
  // Each subset of those axes, down to none.
  for (int corner = axes; corner >= 0; corner = corner == 0 ? -1 : corner - 1 & axes) {
    ivec3 block = home - cornerOffset(corner);
    uint slot = inside(block, ownLayout.blocks) ? slotOf(OWN, block) : AIR_SLOT;
    if (slot != AIR_SLOT)
      imageStore(target, unpackedPlace(slot) * BLOCK_TEXELS + cell - block * BLOCK_CELLS, storable(vec4(value)));
  }
#else
  store(cell, value);
#endif
}

void main() {
  // The axis along which the light goes most, and the cell at which this ray starts.
  bvec3 along = notEqual(shadow.axis, ivec3(0));
  ivec2 ray = ivec2(gl_GlobalInvocationID.xy);
  ivec3 start = mix(ivec3(ray.x, along.x ? ray.x : ray.y, ray.y), shadow.size - 1, lessThan(shadow.axis, ivec3(0)));
  start = mix(start, ivec3(0), greaterThan(shadow.axis, ivec3(0)));
  if (!inside(start, shadow.size)) return;

  float soot = 0.0;
  ivec3 lastWrap = ivec3(0);
  for (int first = 0; first < shadow.steps; first += CELLS_X) {
    ivec3 cells[CELLS_X];
    ivec3 wraps[CELLS_X];
    float samples[CELLS_X];
    [[unroll]] for (int k = 0; k < CELLS_X; ++k) {
      ivec3 travelled = min(first + k, shadow.steps - 1) * shadow.drift;
      ivec3 whole = travelled + DRIFT_UNIT / 2 >> DRIFT_BITS;
      wraps[k] = ivec3(floor((vec3(start + whole) + 0.5) * shadow.texel));
      cells[k] = start + whole - wraps[k] * shadow.size;
      vec3 offCentre = vec3(travelled - whole * DRIFT_UNIT) / DRIFT_UNIT;
      Stored stored = locate(SOURCE, placeOf(cells[k]) + offCentre * shadow.texel);
      samples[k] = filtered(source, stored.place).x;
    }
    [[unroll]] for (int k = 0; k < CELLS_X; ++k) {
      if (first + k >= shadow.steps) break;
      if (wraps[k] != lastWrap) soot = 0.0;
      lastWrap = wraps[k];
      float depth = (scene.absorption + scene.scattering) * shadow.stepLength * (soot + 0.5 * samples[k]);
      soot += samples[k];
      storeAnywhere(cells[k], isInShade(placeOf(cells[k]) * scene.extent, shadow.time) ? 0.0 : exp(-depth));
    }
  }
}
