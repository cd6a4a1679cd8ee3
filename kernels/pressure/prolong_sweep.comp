// Adds the coarse correction, and does the first sweep after it.
// permute: pressure
#version 460
const int DIRECTION = 1;
const int HALO = 2;
const int EXTRA_PLANES = 0;
#include "lib/wavefront.glsl"
#include "lib/prolong_row.glsl"

// For each row, the two coarse planes around the plane in hand, and the next, still on its way from
// memory.
CoarsePlane planes[2][2];
RawPlane coming[2];

// At an odd fine plane, to its parents' plane and the one above.
void climb(int dz) {
  if ((wave.zParity + dz & 1) == 0) return;
  FOR_EACH_ROW {
    planes[row] = CoarsePlane[](planes[row][1], interpolated(solver.level, placeOf(row), coming[row]));
    coming[row] = loadCoarsePlane(solver.level, placeOf(row), ((wave.z + dz) >> 1) + 2 + wave.zero);
  }
}

// Solid cells get a correction too, which nothing reads and their relaxation removes.
Band corrected(int dz, int colour, Band pressures) {
  int zParity = wave.zParity + dz & 1;
  FOR_EACH_ROW {
    Run run = runAt(row, dz, colour);
    bool present = among(placement.read, row, dz);
    vec4 sum = plusBetween(pressures[row], planeParity(dz, colour), planes[row][1 - zParity], planes[row][zParity],
                           zParity, neighbourShare(solver.level, 2, wave.z + dz), present);
    if (STRAYS && present) {
      sum = withStrays(solver.level, run, facesOfQuad(loadFaces(row, dz, colour)), pressures[row], sum);
    }
    pressures[row] = withinRow(solver.level.size, run, sum);
  }
  return pressures;
}

void main() {
  beginWave();
  FOR_EACH_ROW coming[row] = loadCoarsePlane(solver.level, placeOf(row), (wave.z >> 1) - 1);
  climb(-4);
  climb(-2);
  wave.seconds[0] = corrected(-1, SECOND, wave.seconds[0]);
  climb(0);
  wave.seconds[1] = corrected(0, SECOND, wave.seconds[1]);
  FOR_EACH_STEP {
    LoadedRows loaded = beginStep();
    loaded.first = corrected(0, FIRST, loaded.first);
    climb(1);
    loaded.ahead = corrected(1, SECOND, loaded.ahead);
    Relaxation first;
    Relaxation second;
    relaxPlanes(loaded, first, second);
    endStep(first, second);
  }
}
