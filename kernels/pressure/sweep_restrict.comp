// The last sweep before the coarse level, its residual, and the restriction of that. A relaxation
// knows the residual that it leaves. The first colour's then changes with the second colour.
// permute: pressure
#version 460
const int DIRECTION = 1;
const int HALO = 3;
const int OWN_PLANES = 2;
#include "lib/wavefront.glsl"
#include "lib/transfer.glsl"

#define ARRAY coarseRhs
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"

const int CHANGES_PLANE = 0;
const int SUMS_PLANE = 1;

vec4 timesVolume(Run run, vec4 residual) {
  if (REGULAR) return residual;
  Level fine = solver.level;
  vec3 widths = widthsOf(fine, run.at);
  vec4 widthsX = mix(vec4(1.0), fine.lastWidth.xxxx, equal(columnsOf(run), fine.size.xxxx - 1));
  return withinGrid(run, widths.y * widths.z * widthsX * residual);
}

// The even row of a pair adds the odd one's sums, and stores the four coarse cells.
void storeCoarse(int z, vec4 sums) {
  if (!seat.owned || (seat.place.y & 1) == 1) return;
  sums += sharedBy(SUMS_PLANE, seat.above);
  Level coarse = levelBelow(solver.level);
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    ivec3 parent = ivec3(4 * seat.place.x + lane, seat.place.y >> 1, z >> 1);
    if (REGULAR || parent.x < coarse.size.x) {
      coarseRhsSetCell(coarse.size, parent, coarseRhs(coarse, parent, sums[lane]));
    }
  }
}

void main() {
  // Of the second colour, three and two planes behind the wave.
  vec4 changes[2] = {vec4(0.0), vec4(0.0)};
  // Of pairs along x, two planes and one behind it. An odd plane's include the even one's.
  vec4 sums[2] = {vec4(0.0), vec4(0.0)};
  beginWave();
  while (wave.stepsLeft > 0) {
    int z = wave.z - 2;
    share(CHANGES_PLANE, changes[1]);
    Relaxation first;
    Relaxation second;
    advanceWave(vec4(0.0), vec4(0.0), first, second);

    Run run = runAt(z, FIRST);
    Neighbourhood around = aroundIn(CHANGES_PLANE, run, vec4(0.0), changes[0], changes[1], second.change);
    Balance balance = balanceOf(solver.level, run, facesOfQuad(loadFaces(z, FIRST)), around);
    vec4 finished = sums[0] - timesVolume(run, balance.laplacian);
    bool endsPair = (z & 1) == 1;
    if (endsPair) share(SUMS_PLANE, finished);
    sums[0] = sums[1] + timesVolume(runAt(z + 1, SECOND), second.residual);
    if (!endsPair) sums[0] += finished;
    sums[1] = timesVolume(runAt(z + 2, FIRST), first.residual);
    changes = vec4[](changes[1], second.change);
    barrier();
    if (endsPair && z >= seat.planes.x) storeCoarse(z, finished);
  }
}
