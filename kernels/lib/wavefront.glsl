// A whole red-black sweep in one pass over memory. A thread owns eight cells in each of one or two
// rows, and marches along z. It relaxes the first colour in one plane and the second in the plane
// behind, with its own neighbours in registers and the others in shared memory.
//
// One step at plane z, marching to the right. Capitals are relaxed values, and * is relaxed now:
//
//     plane            z-2   z-1    z    z+1
//     first colour      F     F     f*    f      f* needs s at z-1, z and z+1: all still old
//     second colour     S     s*    s     s      s* needs F at z-2, z-1 and z: all new by then
//
// So a thread holds two planes of each colour, loads one more, and stores the two that it relaxed.
//
// The threads at a tile's border repeat the work of the tiles beside it. Those may have finished
// already, so the result goes into another array.
//
// A kernel defines these before it includes this file:
//   DIRECTION     of the march, 1 or -1
//   HALO          the rows of the border: 2, and 1 more for each stencil applied to the result
//   EXTRA_PLANES  how many planes of shared memory it needs for itself
#ifndef WAVEFRONT_GLSL
#define WAVEFRONT_GLSL
#define PRESSURE_PACKED 1
#include "lib/stencil.glsl"

// Inputs are loaded a step before their use, so that the memory works while a step computes. They
// are not declared readonly, because the compiler could then move the loads down to that use.
layout(binding = 1) buffer RawFacesBlock {
  uint rawFaces[];
};
layout(binding = 2) buffer PressureBlock {
  RawQuad rawPressure[];
};
layout(binding = 4) buffer RhsBlock {
  RawQuad rawRhs[];
};
#define ARRAY next
#define ARRAY_BINDING 5
#define ARRAY_WRITTEN
#include "lib/array.glsl"

// Two rows take more registers, but half the border, and the compiler knows their parities.
const int ROWS = CELLS_Y;
#define FOR_EACH_ROW [[unroll]] for (int row = 0; row < ROWS; ++row)

// A quad of one colour for each of the thread's rows.
#define Band mat2x4

// Path 1 alternates between two copies of each shared plane, which saves one of a step's barriers.
const int COPIES = 1 + PATH;
const int SECONDS_PLANE = EXTRA_PLANES;
const int FIRSTS_PLANE = EXTRA_PLANES + 1;
shared vec4 sharedPlanes[(EXTRA_PLANES + 2) * COPIES * ROWS * GROUP_THREADS];

// The colours, in the order of their relaxation.
const int FIRST = 0;
const int SECOND = 1;

struct Planes {
  int first;
  int count;
};

struct Placement {
  ivec2 place;  // y counts bands
  int below;    // the threads of the bands beside this one
  int above;
  Planes read;   // none beyond the grid
  Planes owned;  // none at the tile's border
} placement;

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
  int zero;  // see beginStep()
  Inputs inputs[2];
  Band seconds[2];  // before their relaxation: one behind, and at z
  Band firsts[2];   // after theirs: two behind, and one behind
} wave;

#define FOR_EACH_STEP while (wave.stepsLeft > 0) [[unroll]] for (int turn = 0; turn < 2; ++turn)

// The pressures that are new in a step.
struct LoadedRows {
  Band first;  // at z
  Band ahead;  // of the second colour
};

struct Relaxation {
  Band value;
  Band change;
  Band residual;  // before the neighbours change
  uvec2 faces;
};

ivec2 placeOf(int row) {
  return ivec2(placement.place.x, ROWS * placement.place.y + row);
}

// Whether a row is in the grid, given that the thread's first row is.
bool exists(int row) {
  return REGULAR || row == 0 || placeOf(row).y < solver.level.size.y;
}

// Below, `dz` counts planes from wave.z.
bool among(Planes planes, int row, int dz) {
  return exists(row) && uint(wave.z + dz - planes.first) < uint(planes.count);
}

// The parity of x + y in a plane's cells of one colour. The compiler knows it.
int planeParity(int dz, int colour) {
  return int(BLACK_FIRST) + wave.zParity + dz + colour & 1;
}

// Only a colour's parity counts. In this form the compiler sees that parityOf() is the same in
// every other step.
Run runAt(int row, int dz, int colour) {
  ivec3 at = ivec3(placeOf(row), wave.z + dz);
  int parity = ((ROWS == 2 ? row : at.y) & 1) ^ planeParity(dz, colour);
  return Run(at, parity - at.y - at.z);
}

int quadAt(int row, int dz, int colour) {
  return wave.quads[colour] + dz * solver.level.quadsPerPlane + row * solver.level.quadsPerRow;
}

// A load under a condition would be awaited at once, so what does not exist is read from the zeros.
int quadOrZeros(int row, int dz, int colour, bool wanted) {
  return wanted && among(placement.read, row, dz) ? quadAt(row, dz, colour) : zeroQuad(solver.level);
}

RawQuad loadPressure(int row, int dz, int colour) {
  return rawPressure[quadOrZeros(row, dz, colour, solver.mode != FROM_ZERO)];
}

RawQuad loadRhs(int row, int dz, int colour) {
  return rawRhs[quadOrZeros(row, dz, colour, true)];
}

uint loadFaces(int row, int dz, int colour) {
  if (!OBSTACLES) return 0u;
  return rawFaces[solver.level.firstQuad + (among(placement.read, row, dz) ? quadAt(row, dz, colour) : 0)];
}

void loadInputs(int dz) {
  FOR_EACH_ROW {
    wave.inputs[row] = Inputs(loadPressure(row, dz, FIRST), loadRhs(row, dz, FIRST),
                              loadPressure(row, dz + DIRECTION, SECOND), loadRhs(row, dz - DIRECTION, SECOND),
                              loadFaces(row, dz, FIRST), loadFaces(row, dz - DIRECTION, SECOND));
  }
}

Planes planesWithinGrid(int first, int end, bool present) {
  first = max(first, 0);
  return Planes(first, present ? min(end, solver.level.size.z) - first : 0);
}

void takePlacement(int firstPlane, int endPlane) {
  ivec2 extent = runExtent(solver.level).xy;
  ivec2 tile = waveTile(extent.x, solver.tileQuads, GROUP_THREADS, ROWS);
  ivec2 halo = ivec2((tile.x - solver.tileQuads) >> 1, haloBands(HALO, ROWS));
  int thread = int(gl_LocalInvocationIndex);
  int band = smallQuotient(thread, tile.x);
  ivec2 local = ivec2(thread - band * tile.x, band);
  placement.place = ivec2(gl_WorkGroupID.xy) * (tile - 2 * halo) + local - halo;
  placement.below = max(thread - tile.x, 0);
  placement.above = min(thread + tile.x, GROUP_THREADS - 1);
  bool inGrid = all(lessThan(uvec2(placeOf(0)), uvec2(extent))) && band < tile.y;
  bool inner = all(lessThan(uvec2(local - halo), uvec2(tile - 2 * halo)));
  placement.read = planesWithinGrid(firstPlane - HALO, endPlane + HALO, inGrid);
  placement.owned = planesWithinGrid(firstPlane, endPlane, inGrid && inner);
}

void beginWave() {
  int march = int(DIRECTION > 0 ? gl_WorkGroupID.z : gl_NumWorkGroups.z - 1u - gl_WorkGroupID.z);
  int firstPlane = march * solver.planes;
  int endPlane = min(firstPlane + solver.planes, (solver.level.size.z + 1) & ~1);
  takePlacement(firstPlane, endPlane);
  wave.z = DIRECTION > 0 ? firstPlane - (HALO - 1) : endPlane + HALO - 2;
  wave.zParity = (DIRECTION > 0 ? HALO - 1 : HALO) & 1;
  wave.quads = packedQuad(solver.level.size, ivec3(placeOf(0), wave.z), 0) +
               ivec2(BLACK_FIRST, !BLACK_FIRST) * solver.level.quadsPerColour;
  wave.stepsLeft = endPlane - firstPlane + 2 * (HALO - 1);
  loadInputs(0);
  wave.zero = 0;
  FOR_EACH_ROW {
    wave.seconds[0][row] = unpacked(loadPressure(row, -DIRECTION, SECOND));
    wave.seconds[1][row] = unpacked(loadPressure(row, 0, SECOND));
  }
  wave.firsts[0] = wave.firsts[1] = Band(0.0);
}

int slotOf(int plane, int row, int thread) {
  return ((plane * COPIES + wave.zParity % COPIES) * ROWS + row) * GROUP_THREADS + thread;
}

void share(int plane, Band values) {
  FOR_EACH_ROW sharedPlanes[slotOf(plane, row, int(gl_LocalInvocationIndex))] = values[row];
}

// The other colour is in a shared plane, and in this thread's quads behind, beside and ahead.
Neighbourhood aroundIn(int plane, int row, Run run, vec4 centre, Band behind, Band beside, Band ahead) {
  bool odd = parityOf(run) == 1;
  int thread = int(gl_LocalInvocationIndex);
  int next = slotOf(plane, row, odd ? min(thread + 1, GROUP_THREADS - 1) : max(thread - 1, 0));
  float outer = sharedPlanes[next][odd ? 0 : 3];
  if (run.at.x == (odd ? solver.level.quadsPerRow - 1 : 0)) outer = 0.0;
  vec4 own = beside[row];
  return Neighbourhood(centre, vec4[](
      mix(vec4(outer, own.xyz), own, bvec4(odd)), mix(own, vec4(own.yzw, outer), bvec4(odd)),
      row > 0 ? beside[0] : sharedPlanes[slotOf(plane, ROWS - 1, placement.below)],
      row < ROWS - 1 ? beside[1] : sharedPlanes[slotOf(plane, 0, placement.above)],
      DIRECTION > 0 ? behind[row] : ahead[row], DIRECTION > 0 ? ahead[row] : behind[row]));
}

void relax(int row, int dz, int colour, uint faces, Neighbourhood around, vec4 rhs, inout Relaxation done) {
  Run run = runAt(row, dz, colour);
  Balance balance = balanceOf(solver.level, run, facesOfQuad(faces), around);
  // Beyond the grid the pressure stays 0.
  float omega = among(placement.read, row, dz) ? solver.omega : 0.0;
  vec4 value = withinRow(solver.level.size, run, relaxed(balance, around.centre, rhs, omega));
  vec4 left = vec4(1.0 - solver.omega);
  if (OBSTACLES) left = mix(left, vec4(1.0), equal(balance.inverseDiagonal, vec4(0.0)));
  done.value[row] = value;
  done.change[row] = value - around.centre;
  done.residual[row] = left * (rhs - balance.laplacian);
  done.faces[row] = faces;
}

// An NVIDIA thread that awaits one load awaits all that it has begun, the newest too. So the next
// step's addresses get a 0 that is made from this step's inputs, and its loads begin after the wait.
LoadedRows beginStep() {
  wave.zero = bitsOf(wave.inputs[0].first) & solver.level.zero;
  wave.quads += wave.zero;
  LoadedRows loaded = LoadedRows(Band(0.0), Band(0.0));
  FOR_EACH_ROW {
    loaded.first[row] = unpacked(wave.inputs[row].first);
    loaded.ahead[row] = unpacked(wave.inputs[row].second);
  }
  return loaded;
}

// Relaxes the first colour at wave.z and the second one behind.
void relaxPlanes(LoadedRows loaded, out Relaxation first, out Relaxation second) {
  Inputs inputs[2] = wave.inputs;
  loadInputs(DIRECTION);
  share(SECONDS_PLANE, wave.seconds[1]);
  share(FIRSTS_PLANE, wave.firsts[1]);
  barrier();

  first = second = Relaxation(Band(0.0), Band(0.0), Band(0.0), uvec2(0u));
  FOR_EACH_ROW {
    Neighbourhood around = aroundIn(SECONDS_PLANE, row, runAt(row, 0, FIRST), loaded.first[row],
                                    wave.seconds[0], wave.seconds[1], loaded.ahead);
    relax(row, 0, FIRST, inputs[row].firstFaces, around, unpacked(inputs[row].firstRhs), first);
    around = aroundIn(FIRSTS_PLANE, row, runAt(row, -DIRECTION, SECOND), wave.seconds[0][row],
                      wave.firsts[0], wave.firsts[1], first.value);
    relax(row, -DIRECTION, SECOND, inputs[row].secondFaces, around, unpacked(inputs[row].secondRhs), second);
  }
  wave.seconds = Band[](wave.seconds[1], loaded.ahead);
  wave.firsts = Band[](wave.firsts[1], first.value);
}

void store(int dz, int colour, Band values) {
  if (!among(placement.owned, 0, dz)) return;
  FOR_EACH_ROW {
    if (exists(row)) nextQuads[quadAt(row, dz, colour)] = StoredQuad(storablePressure(values[row]));
  }
}

// The stores come last, so that no branch divides the step's arithmetic.
void endStep(Relaxation first, Relaxation second) {
  if (COPIES == 1) barrier();
  store(0, FIRST, first.value);
  store(-DIRECTION, SECOND, second.value);
  wave.z += DIRECTION;
  wave.zParity ^= 1;
  wave.quads += DIRECTION * solver.level.quadsPerPlane;
  --wave.stepsLeft;
}

#endif
