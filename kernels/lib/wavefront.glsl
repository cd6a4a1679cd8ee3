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

// The colours, in the order of their relaxation.
const int FIRST = 0;
const int SECOND = 1;

struct Planes {
  int first;
  int count;
};

struct Seat {
  ivec2 place;
  int below;  // the threads of the rows beside this one
  int above;
  Planes read;   // none beyond the grid
  Planes owned;  // none at the tile's border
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
  int zParity;  // known to the compiler, as steps come in pairs
  ivec2 quads;  // the index of each colour at z
  int stepsLeft;
  Inputs inputs;
  vec4 seconds[2];  // before their relaxation: one behind, and at z
  vec4 firsts[2];   // after theirs: two behind, and one behind
} wave;

#define FOR_EACH_STEP while (wave.stepsLeft > 0) [[unroll]] for (int turn = 0; turn < 2; ++turn)

struct Relaxation {
  vec4 value;
  vec4 change;
  vec4 residual;  // before the neighbours change
  uint faces;
};

// Below, `dz` counts planes from wave.z.
bool among(Planes planes, int dz) {
  return uint(wave.z + dz - planes.first) < uint(planes.count);
}

// Only a colour's parity counts. In this form the compiler sees that parityOf() is the same in
// every other step.
Run runAt(int dz, int colour) {
  int parity = (solver.colour + seat.place.y & 1) ^ (wave.zParity + dz + colour & 1);
  return Run(ivec3(seat.place, wave.z + dz), parity - seat.place.y - (wave.z + dz));
}

int quadAt(int dz, int colour) {
  return wave.quads[colour] + dz * solver.level.quadsPerPlane;
}

// A load under a condition would be awaited at once, so what does not exist is read from the zeros.
int quadOrZeros(int dz, int colour, bool wanted) {
  return wanted && among(seat.read, dz) ? quadAt(dz, colour) : zeroQuad(solver.level);
}

RawQuad loadPressure(int dz, int colour) {
  return pressureRawQuads[quadOrZeros(dz, colour, solver.mode != FROM_ZERO)];
}

RawQuad loadRhs(int dz, int colour) {
  return rhsRawQuads[quadOrZeros(dz, colour, true)];
}

uint loadFaces(int dz, int colour) {
  if (!OBSTACLES) return 0u;
  return faceQuads[solver.level.firstQuad + (among(seat.read, dz) ? quadAt(dz, colour) : 0)];
}

Inputs loadInputs(int dz) {
  return Inputs(loadPressure(dz, FIRST), loadRhs(dz, FIRST), loadPressure(dz + DIRECTION, SECOND),
                loadRhs(dz - DIRECTION, SECOND), loadFaces(dz, FIRST), loadFaces(dz - DIRECTION, SECOND));
}

// The padding of a row stays 0.
vec4 withinRow(Run run, vec4 values) {
  return REGULAR ? values : mix(vec4(0.0), values, lessThan(columnsOf(run), solver.level.size.xxxx));
}

Planes planesWithinGrid(int first, int end, bool present) {
  first = max(first, 0);
  return Planes(first, present ? min(end, solver.level.size.z) - first : 0);
}

void takeSeat(int firstPlane, int endPlane) {
  ivec2 extent = runExtent(solver.level).xy;
  ivec2 tile = waveTile(extent.x, solver.tileQuads, GROUP_THREADS);
  ivec2 halo = ivec2((tile.x - solver.tileQuads) >> 1, HALO);
  int thread = int(gl_LocalInvocationIndex);
  int row = smallQuotient(thread, tile.x);
  ivec2 local = ivec2(thread - row * tile.x, row);
  seat.place = ivec2(gl_WorkGroupID.xy) * (tile - 2 * halo) + local - halo;
  seat.below = max(thread - tile.x, 0);
  seat.above = min(thread + tile.x, GROUP_THREADS - 1);
  bool inGrid = all(lessThan(uvec2(seat.place), uvec2(extent))) && row < tile.y;
  bool inner = all(lessThan(uvec2(local - halo), uvec2(tile - 2 * halo)));
  seat.read = planesWithinGrid(firstPlane - HALO, endPlane + HALO, inGrid);
  seat.owned = planesWithinGrid(firstPlane, endPlane, inGrid && inner);
}

void beginWave() {
  int march = int(DIRECTION > 0 ? gl_WorkGroupID.z : gl_NumWorkGroups.z - 1u - gl_WorkGroupID.z);
  int firstPlane = march * solver.planes;
  int endPlane = min(firstPlane + solver.planes, (solver.level.size.z + 1) & ~1);
  takeSeat(firstPlane, endPlane);
  wave.z = DIRECTION > 0 ? firstPlane - (HALO - 1) : endPlane + HALO - 2;
  wave.zParity = (DIRECTION > 0 ? HALO - 1 : HALO) & 1;
  wave.quads = packedQuad(solver.level.size, ivec3(seat.place, wave.z), 0) +
               ivec2(solver.colour, 1 - solver.colour) * solver.level.quadsPerColour;
  wave.stepsLeft = endPlane - firstPlane + 2 * (HALO - 1);
  wave.inputs = loadInputs(0);
  wave.seconds[0] = unpacked(loadPressure(-DIRECTION, SECOND));
  wave.seconds[1] = unpacked(loadPressure(0, SECOND));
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
  uint next = min(gl_LocalInvocationIndex + (odd ? 1u : ~0u), uint(GROUP_THREADS - 1));
  float outer = sharedPlanes[uint(plane * GROUP_THREADS) + next][odd ? 0 : 3];
  if (run.at.x == (odd ? solver.level.quadsPerRow - 1 : 0)) outer = 0.0;
  return Neighbourhood(centre, vec4[](mix(vec4(outer, beside.xyz), beside, bvec4(odd)),
                                      mix(beside, vec4(beside.yzw, outer), bvec4(odd)),
                                      sharedBy(plane, seat.below), sharedBy(plane, seat.above),
                                      DIRECTION > 0 ? behind : ahead, DIRECTION > 0 ? ahead : behind));
}

Relaxation relax(int dz, int colour, uint faces, Neighbourhood around, vec4 rhs) {
  Run run = runAt(dz, colour);
  Balance balance = balanceOf(solver.level, run, facesOfQuad(faces), around);
  // Beyond the grid the pressure stays 0.
  float omega = among(seat.read, dz) ? solver.omega : 0.0;
  vec4 value = withinRow(run, relaxed(balance, around.centre, rhs, omega));
  if (among(seat.owned, dz)) nextQuads[quadAt(dz, colour)] = StoredQuad(storablePressure(value));
  vec4 left = vec4(1.0 - solver.omega);
  if (OBSTACLES) left = mix(left, vec4(1.0), equal(balance.inverseDiagonal, vec4(0.0)));
  return Relaxation(value, value - around.centre, left * (rhs - balance.laplacian), faces);
}

// Relaxes the first colour at wave.z and the second one behind. Before that it adds to the first
// colour at wave.z and to the second one ahead.
void relaxPlanes(vec4 addToFirst, vec4 addToSecond, out Relaxation first, out Relaxation second) {
  Inputs inputs = wave.inputs;
  // A step ahead, so that the memory works while this step computes.
  wave.inputs = loadInputs(DIRECTION);
  share(SECONDS_PLANE, wave.seconds[1]);
  share(FIRSTS_PLANE, wave.firsts[1]);
  barrier();

  vec4 ahead = unpacked(inputs.second) + addToSecond;
  Neighbourhood around = aroundIn(SECONDS_PLANE, runAt(0, FIRST), unpacked(inputs.first) + addToFirst,
                                  wave.seconds[0], wave.seconds[1], ahead);
  first = relax(0, FIRST, inputs.firstFaces, around, unpacked(inputs.firstRhs));
  around = aroundIn(FIRSTS_PLANE, runAt(-DIRECTION, SECOND), wave.seconds[0], wave.firsts[0],
                    wave.firsts[1], first.value);
  second = relax(-DIRECTION, SECOND, inputs.secondFaces, around, unpacked(inputs.secondRhs));
  wave.seconds = vec4[](wave.seconds[1], ahead);
  wave.firsts = vec4[](wave.firsts[1], first.value);
}

void endStep() {
  barrier();
  wave.z += DIRECTION;
  wave.zParity ^= 1;
  wave.quads += DIRECTION * solver.level.quadsPerPlane;
  --wave.stepsLeft;
}

#endif
