// What every kernel starts from: its shape, its switches, and FP16 rounding.
#ifndef KERNEL_GLSL
#define KERNEL_GLSL
#extension GL_EXT_control_flow_attributes : require
#if PRESSURE_HALF
#extension GL_EXT_shader_16bit_storage : require
#endif

#include "shared/params.h"

// An ADAPTIVE kernel reads a velocity that lies in levels. One IN_LEVELS also has its own cells there.
#if IN_LEVELS
#define ADAPTIVE 1
#endif

layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
layout(constant_id = 3) const int CELLS_X = 1;
layout(constant_id = 4) const int CELLS_Y = 1;
layout(constant_id = 5) const int CELLS_Z = 1;
layout(constant_id = CONSTANT_PATH) const int PATH = 0;
layout(constant_id = CONSTANT_CAPACITY) const int CAPACITY = 1;
layout(constant_id = SWITCH_ROUND_IMAGES) const bool ROUND_IMAGES = false;
layout(constant_id = SWITCH_ROUND_BUFFERS) const bool ROUND_BUFFERS = false;
layout(constant_id = SWITCH_MANUAL_FILTER) const bool MANUAL_FILTER = false;
layout(constant_id = SWITCH_MINMAX_SAMPLERS) const bool MINMAX_SAMPLERS = false;
layout(constant_id = SWITCH_OBSTACLES) const bool OBSTACLES = false;
layout(constant_id = SWITCH_MACCORMACK) const bool MACCORMACK = false;
layout(constant_id = SWITCH_SYMMETRIC) const bool SYMMETRIC = false;
layout(constant_id = SWITCH_BLACK_FIRST) const bool BLACK_FIRST = false;
// The field that a sparse one is copied from or compared with lies in blocks too.
layout(constant_id = SWITCH_BOTH_IN_BLOCKS) const bool BOTH_IN_BLOCKS = false;
layout(constant_id = SWITCH_STOCHASTIC) const bool STOCHASTIC = false;
// The scene has a cone, a mesh, or an emitter that is no sphere at rest.
layout(constant_id = SWITCH_SHAPES) const bool SHAPES = false;
// It has drag or dissipation.
layout(constant_id = SWITCH_WEATHER) const bool WEATHER = false;
layout(constant_id = SWITCH_GROUND) const bool GROUND = false;
layout(constant_id = SWITCH_FILMIC) const bool FILMIC = false;
layout(constant_id = SWITCH_DITHER) const bool DITHER = false;
// The frame has the pass map_smoke.
layout(constant_id = SWITCH_SMOKE_MAP) const bool HAS_SMOKE_MAP = false;
// The axis of a kernel that works along one. It is x with neither.
layout(constant_id = SWITCH_ALONG_Y) const bool ALONG_Y = false;
layout(constant_id = SWITCH_ALONG_Z) const bool ALONG_Z = false;

// For a kernel that works between two grids: the cells of the scalars along one of the velocity.
layout(constant_id = CONSTANT_RATIO) const int RATIO = 1;

// The level's cells are all cubes, its sides even, and its packed rows without padding. This
// removes most of the solver's special cases.
layout(constant_id = SWITCH_REGULAR) const bool REGULAR = false;

const int CELLS = CELLS_X * CELLS_Y * CELLS_Z;
const int GROUP_THREADS = int(gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z);

// A thread owns a block of cells. The loop over it is unrolled, so the compiler merges the loads
// that neighbouring cells have in common.
#define FOR_EACH_OWN(i) [[unroll]] for (int i = 0; i < CELLS; ++i)

ivec3 ownOffset(int i) {
  return ivec3(i % CELLS_X, i / CELLS_X % CELLS_Y, i / (CELLS_X * CELLS_Y));
}

#if IN_LEVELS
// The first of the group's cells, which lib/flow_block.glsl sets.
ivec3 groupCorner;

ivec3 ownCell(int i) {
  return groupCorner + ivec3(gl_LocalInvocationID) * ivec3(CELLS_X, CELLS_Y, CELLS_Z) + ownOffset(i);
}
#else
ivec3 ownCell(int i) {
  return ivec3(gl_GlobalInvocationID) * ivec3(CELLS_X, CELLS_Y, CELLS_Z) + ownOffset(i);
}
#endif

bool inside(ivec3 cell, ivec3 size) {
  return all(lessThan(uvec3(cell), uvec3(size)));
}

ivec3 unitAlong(int axis) {
  return ivec3(equal(ivec3(0, 1, 2), ivec3(axis)));
}

// From a cell to the one beyond a face. The faces are x-, x+, y- and so on.
ivec3 stepAcross(int face) {
  return (2 * (face & 1) - 1) * unitAlong(face >> 1);
}

// Rounds to the nearest FP16 value, so that a store which truncates has nothing left to cut off.
// Adding a number whose last FP32 bit is worth one FP16 step makes the adder do the rounding.
vec4 nearestHalf(vec4 value) {
  vec4 power = max(uintBitsToFloat(floatBitsToUint(value) & 0x7F800000u), 1.0 / 16384.0);
  vec4 magic = 12288.0 * power;
  precise vec4 shifted = value + magic;
  precise vec4 rounded = shifted - magic;
  return rounded;
}

#endif
