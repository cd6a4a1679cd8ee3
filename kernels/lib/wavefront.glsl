// A whole red-black sweep in one pass over memory. A thread owns eight cells of a row and marches
// along z. It relaxes the first colour in one plane and the second in the plane behind, with its z
// neighbours in registers and the others in shared memory.
//
// The threads at a tile's border repeat the work of the tiles beside it. Those may have finished
// already, so the result goes into another array.
//
// A kernel defines these before it includes this file:
//   DIRECTION   of the march, 1 or -1
//   HALO        the rows of the border: 2, and 1 more for each stencil applied to the result
//   OWN_PLANES  how many planes of shared memory it needs for itself
#ifndef WAVEFRONT_GLSL
#define WAVEFRONT_GLSL
#define PRESSURE_PACKED 1
#include "lib/stencil.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 4
#include "lib/array.glsl"
#define ARRAY next
#define ARRAY_BINDING 5
#define ARRAY_WRITTEN
#include "lib/array.glsl"

const int SECONDS_PLANE = OWN_PLANES;
const int FIRSTS_PLANE = OWN_PLANES + 1;
shared vec4 sharedPlanes[(OWN_PLANES + 2) * GROUP_THREADS];

#define FIRST solver.colour
#define SECOND (1 - solver.colour)

struct Seat {
  ivec2 place;
  int below;  // the threads of the rows beside this one
  int above;
  bool inGrid;
  bool owned;
  ivec2 planes;  // the group's own: the first, and the one after the last
} seat;

// What the step at plane z reads from memory.
struct Inputs {
  RawQuad first;      // z
  RawQuad firstRhs;   // z
  RawQuad second;     // one ahead
  RawQuad secondRhs;  // one behind
  uint firstFaces;
  uint secondFaces;
};

struct Wave {
  int z;
  int stepsLeft;
  Inputs inputs;
  vec4 seconds[2];  // before their relaxation: one behind, and at z
  vec4 firsts[2];   // after theirs: two behind, and one behind
} wave;

struct Relaxation {
  vec4 value;
  vec4 change;
  vec4 residual;  // before the neighbours change
};

Run runAt(int z, int colour) {
  return Run(ivec3(seat.place, z), colour);
}

bool exists(int z) {
  return seat.inGrid && uint(z) < uint(solver.level.size.z);
}

bool owns(int z) {
  return seat.owned && z >= seat.planes.x && z < min(seat.planes.y, solver.level.size.z);
}

// Beyond the grid everything is 0.
vec4 withinGrid(Run run, vec4 values) {
  if (!REGULAR) values = mix(vec4(0.0), values, lessThan(columnsOf(run), solver.level.size.xxxx));
  return mix(vec4(0.0), values, bvec4(exists(run.at.z)));
}

RawQuad loadPressure(int z, int colour) {
  return exists(z) && solver.mode != FROM_ZERO ? pressureRaw(solver.level.size, runAt(z, colour)) : RawQuad(0);
}

RawQuad loadRhs(int z, int colour) {
  return exists(z) ? rhsRaw(solver.level.size, runAt(z, colour)) : RawQuad(0);
}

uint loadFaces(int z, int colour) {
  return exists(z) ? faceQuadOf(solver.level, runAt(z, colour)) : 0u;
}

Inputs loadInputs(int z) {
  return Inputs(loadPressure(z, FIRST), loadRhs(z, FIRST), loadPressure(z + DIRECTION, SECOND),
                loadRhs(z - DIRECTION, SECOND), loadFaces(z, FIRST), loadFaces(z - DIRECTION, SECOND));
}

void takeSeat() {
  ivec2 extent = runExtent(solver.level).xy;
  ivec2 tile = waveTile(extent.x, solver.tileQuads, GROUP_THREADS);
  ivec2 halo = ivec2((tile.x - solver.tileQuads) / 2, HALO);
  int thread = int(gl_LocalInvocationIndex);
  ivec2 local = ivec2(thread % tile.x, thread / tile.x);
  seat.place = ivec2(gl_WorkGroupID.xy) * (tile - 2 * halo) + local - halo;
  seat.below = max(thread - tile.x, 0);
  seat.above = min(thread + tile.x, GROUP_THREADS - 1);
  seat.inGrid = all(lessThan(uvec2(seat.place), uvec2(extent))) && local.y < tile.y;
  seat.owned = seat.inGrid && all(lessThan(uvec2(local - halo), uvec2(tile - 2 * halo)));
  int chunk = int(DIRECTION > 0 ? gl_WorkGroupID.z : gl_NumWorkGroups.z - 1u - gl_WorkGroupID.z);
  int evenDepth = (solver.level.size.z + 1) & ~1;
  seat.planes = min(solver.planes * ivec2(chunk, chunk + 1), evenDepth);
}

void beginWave() {
  takeSeat();
  wave.z = (DIRECTION > 0 ? seat.planes.x : seat.planes.y - 1) - DIRECTION * (HALO - 1);
  wave.stepsLeft = seat.planes.y - seat.planes.x + 2 * (HALO - 1);
  wave.inputs = loadInputs(wave.z);
  wave.seconds[0] = unpacked(loadPressure(wave.z - DIRECTION, SECOND));
  wave.seconds[1] = unpacked(loadPressure(wave.z, SECOND));
  wave.firsts[0] = wave.firsts[1] = vec4(0.0);
}

void share(int plane, vec4 values) {
  sharedPlanes[plane * GROUP_THREADS + int(gl_LocalInvocationIndex)] = values;
}

vec4 sharedBy(int plane, int thread) {
  return sharedPlanes[plane * GROUP_THREADS + thread];
}

// The other colour is in a shared plane, and in this thread's quads behind, beside and ahead.
Neighbourhood aroundIn(int plane, Run run, vec4 centre, vec4 behind, vec4 beside, vec4 ahead) {
  bool odd = parityOf(run) == 1;
  int next = clamp(int(gl_LocalInvocationIndex) + (odd ? 1 : -1), 0, GROUP_THREADS - 1);
  float outer = sharedPlanes[plane * GROUP_THREADS + next][odd ? 0 : 3];
  if (run.at.x == (odd ? solver.level.quadsPerRow - 1 : 0)) outer = 0.0;
  return Neighbourhood(centre, vec4[](mix(vec4(outer, beside.xyz), beside, bvec4(odd)),
                                      mix(beside, vec4(beside.yzw, outer), bvec4(odd)),
                                      sharedBy(plane, seat.below), sharedBy(plane, seat.above),
                                      DIRECTION > 0 ? behind : ahead, DIRECTION > 0 ? ahead : behind));
}

Relaxation relax(Run run, uint faces, Neighbourhood around, vec4 rhs) {
  Balance balance = balanceOf(solver.level, run, facesOfQuad(faces), around);
  vec4 value = withinGrid(run, relaxed(balance, around.centre, rhs, solver.omega));
  if (owns(run.at.z)) nextSetRun(solver.level.size, run, value);
  vec4 left = vec4(1.0 - solver.omega);
  if (OBSTACLES) left = mix(left, vec4(1.0), equal(balance.inverseDiagonal, vec4(0.0)));
  return Relaxation(value, value - around.centre, left * (rhs - balance.laplacian));
}

// Relaxes the first colour at wave.z and the second one behind, and moves on. Before that it adds
// to the first colour at wave.z and to the second one ahead. A barrier must follow each call.
void advanceWave(vec4 addToFirst, vec4 addToSecond, out Relaxation first, out Relaxation second) {
  Inputs inputs = wave.inputs;
  // A step ahead, so that the memory works while this step computes.
  if (--wave.stepsLeft > 0) wave.inputs = loadInputs(wave.z + DIRECTION);
  share(SECONDS_PLANE, wave.seconds[1]);
  share(FIRSTS_PLANE, wave.firsts[1]);
  barrier();

  vec4 ahead = unpacked(inputs.second) + addToSecond;
  Run run = runAt(wave.z, FIRST);
  first = relax(run, inputs.firstFaces,
                aroundIn(SECONDS_PLANE, run, unpacked(inputs.first) + addToFirst, wave.seconds[0],
                         wave.seconds[1], ahead),
                unpacked(inputs.firstRhs));
  run = runAt(wave.z - DIRECTION, SECOND);
  second = relax(run, inputs.secondFaces,
                 aroundIn(FIRSTS_PLANE, run, wave.seconds[0], wave.firsts[0], wave.firsts[1], first.value),
                 unpacked(inputs.secondRhs));
  wave.seconds = vec4[](wave.seconds[1], ahead);
  wave.firsts = vec4[](wave.firsts[1], first.value);
  wave.z += DIRECTION;
}

#endif
