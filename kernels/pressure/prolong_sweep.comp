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

// The two coarse planes around the plane in hand, and the next, still on its way from memory.
CoarsePlane planes[2];
RawPlane coming;

// At an odd fine plane, to its parents' plane and the one above.
void climb(int dz) {
  planes = CoarsePlane[](planes[1], interpolated(solver.level, seat.place, coming));
  coming = loadCoarsePlane(solver.level, seat.place, ((wave.z + dz) >> 1) + 2);
}

vec4 ofColour(int dz, int colour, RowPair row) {
  Run run = runAt(dz, colour);
  vec4 values = withinRow(run, mix(row.even, row.odd, bvec4(parityOf(run) == 1)));
  if (!STRAYS || !among(seat.read, dz)) return values;
  return withStrays(solver.level, run, facesOfQuad(loadFaces(dz, colour)), values);
}

// Solid cells get a correction too, which nothing reads and their relaxation removes.
Correction correctionAt(int dz) {
  int zParity = wave.zParity + dz & 1;
  if (zParity == 1) climb(dz);
  RowPair row = between(planes[1 - zParity], planes[zParity], zParity,
                        neighbourShare(solver.level, 2, wave.z + dz), among(seat.read, dz));
  return Correction(ofColour(dz, FIRST, row), ofColour(dz, SECOND, row));
}

void main() {
  beginWave();
  coming = loadCoarsePlane(solver.level, seat.place, (wave.z >> 1) - 1);
  climb(-4);
  climb(-2);
  wave.seconds[0] += correctionAt(-1).second;
  Correction here = correctionAt(0);
  wave.seconds[1] += here.second;
  FOR_EACH_STEP {
    Correction ahead = correctionAt(1);
    Relaxation first;
    Relaxation second;
    relaxPlanes(here.first, ahead.second, first, second);
    here = ahead;
    endStep();
  }
}
