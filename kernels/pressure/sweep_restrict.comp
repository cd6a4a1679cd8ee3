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

vec4 timesVolume(int dz, int colour, vec4 residual) {
  if (REGULAR) return residual;
  Level fine = solver.level;
  Run run = runAt(dz, colour);
  vec3 widths = widthsOf(fine, run.at);
  vec4 widthsX = mix(vec4(1.0), fine.lastWidth.xxxx, equal(columnsOf(run), fine.size.xxxx - 1));
  return among(seat.read, dz) ? withinRow(run, widths.y * widths.z * widthsX * residual) : vec4(0.0);
}

// The even row of a pair adds the odd one's sums, and stores the four coarse cells.
void storeCoarse(int dz, vec4 sums) {
  if (!among(seat.owned, dz) || (seat.place.y & 1) == 1) return;
  sums += sharedBy(SUMS_PLANE, seat.above);
  Level coarse = levelBelow(solver.level);
  ivec3 parent = ivec3(4 * seat.place.x, seat.place.y >> 1, (wave.z + dz) >> 1);
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    sums[lane] = coarseRhs(coarse, parent + ivec3(lane, 0, 0), sums[lane]);
  }
  sums = storablePressure(sums);
  coarseRhsPairs[packedPair(coarse.size, parent)] = StoredPair(sums.xz);
  coarseRhsPairs[packedPair(coarse.size, parent + ivec3(1, 0, 0))] = StoredPair(sums.yw);
}

void main() {
  // Of the second colour, three and two planes behind the wave.
  vec4 changes[2] = {vec4(0.0), vec4(0.0)};
  // Two planes and one behind it: the first colour's faces, and the residuals of pairs along x. An
  // odd plane's include the even one's.
  uint faces[2] = {0u, 0u};
  vec4 sums[2] = {vec4(0.0), vec4(0.0)};
  beginWave();
  FOR_EACH_STEP {
    share(CHANGES_PLANE, changes[1]);
    Relaxation first;
    Relaxation second;
    relaxPlanes(vec4(0.0), vec4(0.0), first, second);

    Run run = runAt(-2, FIRST);
    Neighbourhood around = aroundIn(CHANGES_PLANE, run, vec4(0.0), changes[0], changes[1], second.change);
    Balance balance = balanceOf(solver.level, run, facesOfQuad(faces[0]), around);
    vec4 finished = sums[0] - timesVolume(-2, FIRST, balance.laplacian);
    bool endsPair = wave.zParity == 1;
    if (endsPair) share(SUMS_PLANE, finished);
    sums[0] = sums[1] + timesVolume(-1, SECOND, second.residual);
    if (!endsPair) sums[0] += finished;
    sums[1] = timesVolume(0, FIRST, first.residual);
    changes = vec4[](changes[1], second.change);
    faces = uint[](faces[1], first.faces);
    endStep();
    if (endsPair) storeCoarse(-4, finished);
  }
}
