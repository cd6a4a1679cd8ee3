// For an array that holds modes along y and z: goes to modes along x, divides each by its eigenvalue,
// and comes back, in place. A thread's four lines are rows, so it transposes four quads at a time.
#version 460
#define PRESSURE_PACKED 1
#include "lib/modes.glsl"

layout(binding = 3) restrict buffer ModesBlock {
  vec4 modeQuads[];
};

// Of both colours.
const int QUADS = 2 * ((LENGTH + 7) >> 3);

int ownRow(int i) {
  return 4 * int(gl_GlobalInvocationID.x) + i;
}

int quadAt(int quad, int y) {
  int z = int(gl_WorkGroupID.y);
  return packedQuad(transform.size, ivec3(quad % (QUADS / 2), y, z), (quad / (QUADS / 2) + y + z) & 1);
}

int cellAt(int quad, int lane) {
  return 8 * (quad % (QUADS / 2)) + quad / (QUADS / 2) + 2 * lane;
}

#define FOR_EACH_OF_FOUR(i) [[unroll]] for (int i = 0; i < 4; ++i)

void main() {
  mat4 rows[TURNS(QUADS)];
  FOR_EACH_SHARED(i, quad, QUADS) FOR_EACH_OF_FOUR(row) {
    rows[i][row] = ownRow(row) < transform.size.y ? modeQuads[quadAt(quad, ownRow(row))] : vec4(0.0);
  }
  FOR_EACH_SHARED(i, quad, QUADS) FOR_EACH_OF_FOUR(lane) {
    if (cellAt(quad, lane) < LENGTH) putCell(cellAt(quad, lane), transpose(rows[i])[lane]);
  }
  fourierToShuffled();

  vec4 across = vec4(entries[transform.firstEntry.z + int(gl_WorkGroupID.y)].eigenvalue);
  FOR_EACH_OF_FOUR(row) across[row] += entries[transform.firstEntry.y + min(ownRow(row), transform.size.y - 1)].eigenvalue;
  FOR_EACH_SHARED(i, mode, PAIRS) {
    ivec2 pair = pairOf(mode);
    if (pair.x > pair.y) continue;
    vec4 modes[2];
    takeModes(pair, modes);
    [[unroll]] for (int each = 0; each < 2; ++each) {
      // The constant of a closed box has the eigenvalue 0, and is left out.
      vec4 eigenvalues = across + ENTRY(pair[each]).eigenvalue;
      modes[each] = mix(modes[each] / eigenvalues, vec4(0.0), equal(eigenvalues, vec4(0.0)));
    }
    putModes(pair, modes);
  }

  fourierFromShuffled();
  FOR_EACH_SHARED(i, quad, QUADS) {
    mat4 cells;
    FOR_EACH_OF_FOUR(lane) cells[lane] = cellAt(quad, lane) < LENGTH ? takeCell(cellAt(quad, lane)) : vec4(0.0);
    FOR_EACH_OF_FOUR(row) {
      if (ownRow(row) < transform.size.y) modeQuads[quadAt(quad, ownRow(row))] = transpose(cells)[row];
    }
  }
}
