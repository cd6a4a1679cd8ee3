// The two layouts of the solver's arrays behind one interface, so that a kernel is written once.
// A thread works on a Run: one cell of an image, or four cells of one colour in a packed buffer.
#ifndef PRESSURE_LAYOUT_GLSL
#define PRESSURE_LAYOUT_GLSL
#include "lib/faces.glsl"

struct Run {
  ivec3 at;  // x counts cells in an image and quads in a buffer
  int colour;
};

#if PRESSURE_PACKED
#define Values vec4
#define Indices ivec4
#define FaceBits uvec4
#define isEqual equal
#define isBelow lessThan
const int RUNS_AT_A_PLACE = 2;

ivec3 runExtent(Level level) {
  return ivec3(level.quadsPerRow, level.size.yz);
}

int parityOf(Run run) {
  return (run.colour + run.at.y + run.at.z) & 1;
}

Indices columnsOf(Run run) {
  return 8 * run.at.x + parityOf(run) + ivec4(0, 2, 4, 6);
}

// The half of a quad that holds a cell.
int packedPair(ivec3 size, ivec3 cell) {
  return 2 * packedQuad(size, ivec3(0, cell.yz), (cell.x + cell.y + cell.z) & 1) + (cell.x >> 2);
}

// An array ends with a quad of zeros.
int zeroQuad(Level level) {
  return quadCount(level);
}

FaceBits facesOfQuad(uint quad) {
  return uvec4(quad) >> uvec4(0u, 8u, 16u, 24u);
}

FaceBits facesOfRun(Level level, Run run) {
  return facesOfQuad(OBSTACLES ? faceQuads[level.firstQuad + packedQuad(level.size, run.at, run.colour)] : 0u);
}

float sumOf(Values values) {
  return dot(values, vec4(1.0));
}

float largestOf(Values values) {
  return max(max(values.x, values.y), max(values.z, values.w));
}
#else
#define Values float
#define Indices int
#define FaceBits uint
#define isEqual(a, b) ((a) == (b))
#define isBelow(a, b) ((a) < (b))
const int RUNS_AT_A_PLACE = 1;

ivec3 runExtent(Level level) {
  return level.size;
}

Indices columnsOf(Run run) {
  return run.at.x;
}

FaceBits facesOfRun(Level level, Run run) {
  return facesAt(level.size, level.firstQuad, run.at);
}

float sumOf(Values values) {
  return values;
}

float largestOf(Values values) {
  return values;
}
#endif

#define FOR_EACH_COLOUR(colour) [[unroll]] for (int colour = 0; colour < RUNS_AT_A_PLACE; ++colour)

// The padding of a packed row stays 0.
Values withinRow(ivec3 size, Run run, Values values) {
  return REGULAR ? values : mix(Values(0.0), values, isBelow(columnsOf(run), Indices(size.x)));
}

// A run and the six runs around it, in the order of the faces. Beyond the grid they are 0.
struct Neighbourhood {
  Values centre;
  Values beyond[6];
};

vec4 storablePressure(vec4 value) {
#if PRESSURE_HALF
  if (PRESSURE_PACKED != 0 ? ROUND_BUFFERS : ROUND_IMAGES) return nearestHalf(value);
#endif
  return value;
}

#if PRESSURE_HALF
#define PRESSURE_FORMAT r16f
#define StoredCell float16_t
#define StoredPair f16vec2
#define StoredQuad f16vec4
// A quad that is loaded long before its use stays raw: converting it would wait for the load.
#define RawQuad uvec2
#define RawPair uint

vec2 unpacked(RawPair pair) {
  return unpackHalf2x16(pair);
}

vec4 unpacked(RawQuad quad) {
  return vec4(unpackHalf2x16(quad.x), unpackHalf2x16(quad.y));
}

int bitsOf(RawQuad quad) {
  return int(quad.x);
}
#else
#define PRESSURE_FORMAT r32f
#define StoredCell float
#define StoredPair vec2
#define StoredQuad vec4
#define RawQuad vec4
#define RawPair vec2

vec2 unpacked(RawPair pair) {
  return pair;
}

vec4 unpacked(RawQuad quad) {
  return quad;
}

int bitsOf(RawQuad quad) {
  return floatBitsToInt(quad.x);
}
#endif

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#endif
