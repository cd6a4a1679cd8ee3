// Parameters, compiled by both C++ and GLSL. Every vec3 is followed by a scalar, so that the two
// languages lay the structs out alike.
#ifndef PYRO_PARAMS_H
#define PYRO_PARAMS_H

#ifdef __cplusplus
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#define SHARED_FUNCTION inline
namespace pyro::kernels {
using glm::ivec2, glm::ivec3, glm::ivec4, glm::vec2, glm::vec3, glm::vec4;
using uint = glm::uint;
#else
#define SHARED_FUNCTION
#endif

// Ids of specialization constants. 0 to 2 are the group's shape and 3 to 5 the cells a thread.
#define CONSTANT_CELLS_X 3
#define CONSTANT_PATH 6
#define CONSTANT_CAPACITY 7
#define SWITCH_ROUND_IMAGES 8
#define SWITCH_ROUND_BUFFERS 9
#define SWITCH_MANUAL_FILTER 10
#define SWITCH_MINMAX_SAMPLERS 11
#define SWITCH_OBSTACLES 12
#define SWITCH_MACCORMACK 13
#define SWITCH_SYMMETRIC 14
#define SWITCH_REGULAR 15
#define SWITCH_BLACK_FIRST 16
#define SWITCH_BOTH_IN_BLOCKS 17
#define SWITCH_STOCHASTIC 18
#define SWITCH_ALONG_Y 19
#define SWITCH_ALONG_Z 20
#define SWITCH_SHAPES 21
#define SWITCH_WEATHER 22
#define SWITCH_GROUND 23
#define SWITCH_FILMIC 24
#define SWITCH_DITHER 25
#define SWITCH_SMOKE_MAP 26
#define CONSTANT_RATIO 31

// Any pass may take these, after its own bindings and those of shared/blocks.h.
#define BINDING_MESHES 22
#define BINDING_LAMPS 23
#define BINDING_SMOKE_MAP 28

// The cells of a dense grid along one texel of the map that tells rays where there is smoke.
#define SMOKE_MAP_CELLS 16

#define MAX_SHAPES 32
#define MAX_MESHES 8

// A ray steps through a cone or a mesh by this share of the gap, which a mesh's field may
// overstate, and by this share of a cell at least.
#define TRACE_SHARE 0.85f
#define TRACE_LEAST_STEP 0.125f
#define TRACE_MOST_STEPS 256

// The fire lights the ground as this many lamps along x and z, from so many samples along each
// axis.
#define LAMPS_ACROSS 8
#define GLOW_SAMPLES 64
#define GROUND_SHADOW_STEPS 96

// A cell's byte in the `faces` buffer: a bit for each blocked face (x-, x+, y-, ...), then two for
// adoptionAxis(). A solid cell's is this.
#define SOLID_CELL 127u

// The density from which soot counts towards the height of the cloud.
#define VISIBLE_SOOT 0.05f

#define BLACKBODY_ENTRIES 256
#define BLACKBODY_STEP_KELVIN 25.0f

struct EmitterParams {
  vec3 center;
  float radius;
  vec4 scalars;
  vec3 velocity;
  float noise;
  ivec3 padding;
  uint seed;
};

// A primitive is a box from corner `a` to corner `b` if the radius is 0, or else a capsule or
// sphere around ab. A cone has its tip at `a`. A mesh's distance field spans from `a` to `b`.
#define KIND_PRIMITIVE 0
#define KIND_CONE 1
#define KIND_FIRST_MESH 2

// Where it would be at the time 0. For one on a path, that holds over the step in hand.
struct ObstacleParams {
  vec3 a;
  float radius;
  vec3 b;
  int kind;
  vec4 velocity;
};

// With SWITCH_SHAPES, what an emitter covers in this step.
struct EmitterShape {
  ObstacleParams shape;  // where it ends, with the way that it has come as its velocity
  vec3 low;
  float edge;  // half the width over which it fades
  vec3 high;
  int sweepSteps;
};

// Scalars are packed as (fuel, oxygen, temperature, density).
struct SceneParams {
  vec4 initialScalars;
  vec3 initialVelocity;
  uint walls;
  vec3 extent;
  float cellSize;
  float dt;
  float ignition;
  float burnRate;
  float oxygenUse;
  float heat;
  float smoke;
  float cooling;
  float expansion;
  float buoyancy;
  float weight;
  float vorticity;
  int obstacleCount;
  vec3 toLight;
  float lightIntensity;
  vec3 eye;
  float ambient;
  vec3 forward;
  float absorption;
  vec3 right;  // to the edge of the frame, at unit distance
  float scattering;
  vec3 up;
  float exposure;
  EmitterParams emitters[MAX_SHAPES];
  ObstacleParams obstacles[MAX_SHAPES];
  EmitterShape emitterShapes[MAX_SHAPES];
  ivec4 meshPlaces[MAX_MESHES];  // each field's size, and its first plane
  vec3 wind;
  float windShare;  // that the velocity takes on in a step
  vec3 padding;
  float sootKept;  // in a step
};

struct StepParams {
  ivec3 size;
  uint activeEmitters;  // a bit each
  vec3 texel;           // 1 / size
  float time;
  ivec3 origin;         // of a dispatch that covers part of the grid
  float cellsPerSpeed;  // dt / cell size
  vec3 velocityTexel;   // a cell of the scalars, as a share of the velocity's grid
  uint roundingSeed;    // of this pass in this step
  ivec3 scalarsSize;
};

// One grid of the pressure solve. Every cell is one unit wide but the last of each axis.
struct Level {
  ivec3 size;
  int quadsPerRow;
  vec3 lastWidth;
  uint walls;
  // Stencil weights that are not 1: (first cell down, last but one up, last down, last up).
  vec4 edgeX;
  vec4 edgeY;
  vec4 edgeZ;
  int quadsPerPlane;
  int quadsPerColour;
  int zero;       // always 0, which the compiler cannot know
  int firstQuad;  // of this level in the `faces` buffer
};

// A face's weight is 1 / (distance between the centres * own width), and 0 at a wall. Beyond an
// open face the pressure is 0 at half the cell's width.
SHARED_FUNCTION vec4 edgeWeights(int cells, float lastWidth, uint walls) {
  float firstWidth = cells == 1 ? lastWidth : 1.0f;
  float firstDown = (walls & 1u) != 0u ? 0.0f : 2.0f / (firstWidth * firstWidth);
  float lastUp = (walls & 2u) != 0u ? 0.0f : 2.0f / (lastWidth * lastWidth);
  float inner = 2.0f / (1.0f + lastWidth);
  return vec4(firstDown, inner, cells == 1 ? firstDown : inner / lastWidth, lastUp);
}

SHARED_FUNCTION Level makeLevel(ivec3 size, vec3 lastWidth, uint walls, int firstQuad) {
  Level level;
  level.size = size;
  level.quadsPerRow = (size.x + 7) >> 3;
  level.lastWidth = lastWidth;
  level.walls = walls;
  level.edgeX = edgeWeights(size.x, lastWidth.x, walls);
  level.edgeY = edgeWeights(size.y, lastWidth.y, walls >> 2u);
  level.edgeZ = edgeWeights(size.z, lastWidth.z, walls >> 4u);
  level.quadsPerPlane = level.quadsPerRow * size.y;
  level.quadsPerColour = level.quadsPerPlane * size.z;
  level.zero = 0;
  level.firstQuad = firstQuad;
  return level;
}

SHARED_FUNCTION int quadCount(Level level) {
  return 2 * level.quadsPerColour;
}

// Halves every axis, rounding up, and keeps the true width of the last cell.
SHARED_FUNCTION Level coarser(Level level) {
  vec3 lastWidth = 0.5f * (level.lastWidth + vec3(1 - (level.size & 1)));
  return makeLevel((level.size + 1) >> 1, lastWidth, level.walls,
                   level.firstQuad + quadCount(level));
}

SHARED_FUNCTION bool isCoarsest(Level level) {
  return level.size.x <= 4 && level.size.y <= 4 && level.size.z <= 4;
}

// The packed layout stores the red cells (x + y + z even), then the black ones, row by row, with
// each row padded with zeros to whole quads of four.
SHARED_FUNCTION int packedQuad(ivec3 size, ivec3 quad, int colour) {
  return ((colour * size.z + quad.z) * size.y + quad.y) * ((size.x + 7) >> 3) + quad.x;
}

SHARED_FUNCTION uint packedIndex(ivec3 size, ivec3 cell) {
  int colour = (cell.x + cell.y + cell.z) & 1;
  return 4u * uint(packedQuad(size, ivec3(0, cell.y, cell.z), colour)) + uint(cell.x >> 1);
}

#define COARSEST_SWEEPS 20

// The `mode` of a V-cycle's kernel whose pressure counts as 0, and is not read.
#define FROM_ZERO 1

// For numbers of a few thousand at most. A GPU divides integers slowly.
SHARED_FUNCTION int smallQuotient(int dividend, int divisor) {
  return int((float(dividend) + 0.5f) / float(divisor));
}

// The threads of a marching group along x and y, each of which has a band of `rows`. A group that
// owns part of a row has a quad more on each side. Rows come in pairs, as under a coarse cell.
SHARED_FUNCTION ivec2 waveTile(int quadsPerRow, int ownQuads, int threads, int rows) {
  int width = ownQuads < quadsPerRow ? ownQuads + 2 : ownQuads;
  int bands = smallQuotient(threads, width);
  return ivec2(width, rows == 2 ? bands : bands & ~1);
}

SHARED_FUNCTION int haloBands(int haloRows, int rows) {
  return (haloRows + rows - 1) / rows;
}

// What each of `marches` groups owns of a grid's depth. Their steps come in pairs.
SHARED_FUNCTION int planesOfMarch(int depth, int marches) {
  return 2 * smallQuotient(depth + 2 * marches - 1, 2 * marches);
}

struct SolverParams {
  Level level;
  float omega;
  int colour;
  int backwards;  // 1 walks z downwards, to start where the last dispatch left the cache warm
  int mode;       // see each kernel
  int preSweeps;
  int postSweeps;
  // What a marching group owns along z and x.
  int planes;
  int tileQuads;
};

// For lib/fourier.glsl and lib/modes.glsl. An axis has an entry for each of its cells.
struct AxisEntry {
  vec2 root;  // of unity
  vec2 cellFactor;
  vec2 modeFactor;
  float eigenvalue;
  int place;  // of this frequency among the shuffled ones
};

struct TransformParams {
  ivec3 size;
  int axis;
  ivec3 firstEntry;  // of each axis
  int isShifted;
  ivec4 primes;  // the factors of REST, and then ones
};

// The region of fluid that touches an open face.
#define OPEN_AIR (-1)

// Consecutive fluid cells along x. Every row of the grid has the same number of places for runs,
// and those that it does not need have no cells.
struct FluidRun {
  int first;
  int cells;
  int region;   // OPEN_AIR, or the index of the region's first run
  int lastRow;  // of the region, in its first run
  float mean;
};

struct RegionParams {
  ivec3 size;
  uint walls;
  int runsInARow;
  int stage;  // of remove_mean
};

struct DisturbParams {
  ivec3 size;
  uint seed;
  float amplitude;
};

// The side of the cubes of cells in which two fields are compared.
#define TILE_SIDE 4

// Each vector has a value for each channel.
struct WaveParams {
  vec4 means;
  vec4 amplitudes;
  vec4 phases;       // in turns
  vec4 turnsAlongX;  // from one cell to the next
  vec4 turnsAlongY;
  vec4 turnsAlongZ;
};

struct CountParams {
  vec4 burnWeights;  // of the channels of the image that holds the burnt fuel
  ivec3 size;
  int skipsSolids;
  vec2 sootWeights;
};

// Sums and maxima over one group's share of a reduction.
struct Partial {
  vec4 sums;
  vec4 more;
};

// A sweep's rays move by whole 65,536ths of a cell, so that every device rounds them alike.
#define DRIFT_BITS 16
#define DRIFT_UNIT (1 << DRIFT_BITS)

struct ShadowParams {
  ivec3 size;
  int steps;
  vec3 texel;
  float time;
  ivec3 axis;        // of a blur, or with its sign of a sweep
  float sigma;       // in shadow cells
  ivec3 drift;       // of a sweep's ray, from one plane to the next
  float stepLength;  // the same in metres
};

struct RenderParams {
  ivec2 pixels;
  float stepLength;
  float time;
  float surfaceOffset;  // how far from an obstacle its shadow is looked up
  int writeRadiance;
};

// The `value` at which a probe stores nothing.
#define NEVER_REACHED 1e30f

struct ProbeParams {
  ivec3 size;
  int repeats;
  float value;
};

#ifdef __cplusplus
}  // namespace pyro::kernels
#endif
#endif
