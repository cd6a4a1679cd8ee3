// The last sweep before the coarse level, its residual, and the restriction of that. A relaxation
// knows the residual that it leaves. The first colour's then changes with the second colour.
// permute: pressure
#version 460
const int DIRECTION = 1;
const int HALO = 3;
const int EXTRA_PLANES = 1;
#include "lib/wavefront.glsl"
#include "lib/transfer.glsl"

#define ARRAY coarseRhs
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"

const int CHANGES_PLANE = 0;
shared vec4 sharedSums[ROWS == 1 ? GROUP_THREADS : 1];

// The thread's rows, added up.
vec4 timesVolume(int dz, int colour, Band residual) {
  Level fine = solver.level;
  vec4 sum = vec4(0.0);
  FOR_EACH_ROW {
    Run run = runAt(row, dz, colour);
    vec3 widths = widthsOf(fine, run.at);
    vec4 widthsX = mix(vec4(1.0), fine.lastWidth.xxxx, equal(columnsOf(run), fine.size.xxxx - 1));
    vec4 weighted = withinRow(fine.size, run, widths.y * widths.z * widthsX * residual[row]);
    sum += REGULAR ? residual[row] : among(placement.read, row, dz) ? weighted : vec4(0.0);
  }
  return sum;
}

// Stores the four coarse cells over a pair of rows. With a row a thread, the even one's does.
void storeCoarse(int dz, vec4 sums) {
  ivec2 place = placeOf(0);
  if (!among(placement.owned, 0, dz) || (place.y & 1) == 1) return;
  if (ROWS == 1) sums += sharedSums[placement.above];
  Level coarse = levelBelow(solver.level);
  ivec3 parent = ivec3(4 * place.x, place.y >> 1, (wave.z + dz) >> 1);
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    sums[lane] = coarseRhs(coarse, parent + ivec3(lane, 0, 0), sums[lane]);
  }
  sums = storablePressure(sums);
  coarseRhsPairs[packedPair(coarse.size, parent)] = StoredPair(sums.xz);
  coarseRhsPairs[packedPair(coarse.size, parent + ivec3(1, 0, 0))] = StoredPair(sums.yw);
}

void main() {
  // Of the second colour, three and two planes behind the wave.
  Band changes[2] = {Band(0.0), Band(0.0)};
  // Two planes and one behind it: the first colour's faces, and the residuals of pairs along x. An
  // odd plane's include the even one's.
  uvec2 faces[2] = {uvec2(0u), uvec2(0u)};
  vec4 sums[2] = {vec4(0.0), vec4(0.0)};
  beginWave();
  FOR_EACH_STEP {
    LoadedRows loaded = beginStep();
    share(CHANGES_PLANE, changes[1]);
    Relaxation first;
    Relaxation second;
    relaxPlanes(loaded, first, second);

    Band laplacian = Band(0.0);
    FOR_EACH_ROW {
      Run run = runAt(row, -2, FIRST);
      Neighbourhood around = aroundIn(CHANGES_PLANE, row, run, vec4(0.0), changes[0], changes[1], second.change);
      laplacian[row] = balanceOf(solver.level, run, facesOfQuad(faces[0][row]), around).laplacian;
    }
    vec4 finished = sums[0] - timesVolume(-2, FIRST, laplacian);
    bool endsPair = wave.zParity == 1;
    if (endsPair && ROWS == 1) sharedSums[gl_LocalInvocationIndex] = finished;
    sums[0] = sums[1] + timesVolume(-1, SECOND, second.residual);
    if (!endsPair) sums[0] += finished;
    sums[1] = timesVolume(0, FIRST, first.residual);
    changes = Band[](changes[1], second.change);
    faces = uvec2[](faces[1], first.faces);
    endStep(first, second);
    if (endsPair && ROWS == 1 && COPIES == 2) barrier();
    // The wave has moved on, so the finished planes are three and four behind it.
    if (endsPair) storeCoarse(-4, finished);
  }
}
