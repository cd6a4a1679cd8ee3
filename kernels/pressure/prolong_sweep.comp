// Adds the coarse correction, and does the first sweep after it.
// permute: pressure
#version 460
const int DIRECTION = 1;
const int HALO = 2;
const int OWN_PLANES = 0;
#include "lib/wavefront.glsl"
#include "lib/prolong_row.glsl"

struct Correction {
  vec4 first;
  vec4 second;
};

// Solid cells get a correction too, which nothing reads and their relaxation removes.
Correction correctionAt(int z) {
  RowPair row = prolongedRow(solver.level, ivec3(seat.place, z));
  bvec4 firstIsOdd = bvec4(parityOf(runAt(z, FIRST)) == 1);
  return Correction(withinGrid(runAt(z, FIRST), mix(row.even, row.odd, firstIsOdd)),
                    withinGrid(runAt(z, SECOND), mix(row.odd, row.even, firstIsOdd)));
}

void main() {
  beginWave();
  Correction here = correctionAt(wave.z);
  wave.seconds[0] += correctionAt(wave.z - 1).second;
  wave.seconds[1] += here.second;
  while (wave.stepsLeft > 0) {
    Correction ahead = correctionAt(wave.z + 1);
    Relaxation first;
    Relaxation second;
    advanceWave(here.first, ahead.second, first, second);
    here = ahead;
    barrier();
  }
}
