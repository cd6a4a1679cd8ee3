// Adds the coarse correction. A thread takes eight cells of each of its fine rows, which lie
// under four coarse cells.
// permute: pressure
#version 460
#define PRESSURE_PACKED 1
#include "lib/prolong_row.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  Level fine = solver.level;
  ivec3 extent = runExtent(fine);
  vec4 result[CELLS][2];
  FOR_EACH_OWN(i) {
    ivec3 place = ownPlace(i);
    RowPair change = prolongedRow(fine, place);
    FOR_EACH_COLOUR(colour) {
      Run run = Run(min(place, extent - 1), colour);
      vec4 sum = pressureRun(fine.size, run) + (parityOf(run) == 0 ? change.even : change.odd);
      result[i][colour] = mix(vec4(0.0), sum, equal(facesOfRun(fine, run) & SOLID_BIT, uvec4(0u)));
    }
  }
  FOR_EACH_OWN(i) FOR_EACH_COLOUR(colour) {
    if (inside(ownPlace(i), extent)) {
      pressureSetRun(fine.size, Run(ownPlace(i), colour), result[i][colour]);
    }
  }
}
