// What the kernels of a fluid step share. Their own bindings start at 2.
#ifndef STEP_GLSL
#define STEP_GLSL
#include "lib/scene.glsl"
#include "lib/faces.glsl"
#include "lib/flow_block.glsl"
#include "lib/lattice.glsl"

#if IN_LEVELS
layout(push_constant) uniform StepBlock {
  StepParams finestGrid;
};
StepParams grid;

// A kernel of the velocity starts with this, and ends if it is false. Emitters and solids always lie
// in level 0, so the other levels know of none.
bool enterCells() {
  bool hasWork = enterFlowBlock(ALL_LEVELS, ivec3(FLOW_CELLS), false);
  grid = finestGrid;
  grid.size >>= ownLevel;
  grid.cellsPerSpeed /= levelWidth();
  if (ownLevel > 0) grid.activeEmitters = 0u;
  return hasWork;
}
#else
layout(push_constant) uniform StepBlock {
  StepParams grid;
};

bool enterCells() {
  return true;
}
#endif

struct Fluid {
  vec3 velocity;
  vec4 scalars;  // fuel, oxygen, temperature, density
};

// In levels, a cell that the kernel's own level lacks is 0.
vec4 fetch(sampler3D field, ivec3 cell) {
#if IN_LEVELS
  cell = clamp(cell, ivec3(0), grid.size - 1);
  return texelFetch(field, flowTexelOf(flowSlotOf(OWN, ownLevel, cell), cell), 0);
#else
  return fetchClamped(field, cell, grid.size);
#endif
}

// The same for one of the thread's own cells, which needs no table.
vec4 fetchOwn(sampler3D field, ivec3 cell) {
  return texelFetch(field, storedAt(clamp(cell, ivec3(0), grid.size - 1)), 0);
}

// With STOCHASTIC, a value goes to one of the two FP16 numbers around it, and more likely to the
// nearer. A change too small for FP16 then survives on average.
vec4 storable(vec4 value, ivec3 cell) {
#if FIELD_HALF
  if (STOCHASTIC) {
    uvec4 power = max(floatBitsToUint(value) & 0x7F800000u, floatBitsToUint(1.0 / 16384.0));
    vec4 steps = value * uintBitsToFloat(0x7F000000u - power) * 1024.0;
    vec4 chance = vec4(unpackUnorm2x16(latticeHash(cell, grid.roundingSeed)),
                       unpackUnorm2x16(latticeHash(cell, ~grid.roundingSeed)));
    return (floor(steps) + vec4(greaterThan(fract(steps), chance))) * (1.0 / 1024.0) * uintBitsToFloat(power);
  }
#endif
  return storable(value);
}

// A macro, because GLSL cannot pass an image whose format is declared.
#define STORE(image, cell, value) \
  if (inside(cell, grid.size)) imageStore(image, storedAt(cell), storable(value, cell))

uint facesOf(ivec3 cell) {
  return ownLevel > 0 ? 0u : facesAt(grid.size, 0, clamp(cell, ivec3(0), grid.size - 1));
}

bool onBoundary(ivec3 cell, int face) {
  return cell[face >> 1] == ((face & 1) == 0 ? 0 : grid.size[face >> 1] - 1);
}

bool isWall(int face) {
  return blocks(scene.walls, face);
}

vec3 metresOf(ivec3 cell) {
  return (vec3(cell) + 0.5) * scene.cellSize;
}

#endif
