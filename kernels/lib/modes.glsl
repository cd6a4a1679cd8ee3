// The eigenvectors of the pressure equation along one axis, through a Fourier transform of the same
// length (Makhoul 1980). Mode k is cos(pi * (k + shift) * (cell + 1/2) / LENGTH), where the shift is
// 1/2 if one end is a wall and the other open. If the first end is open, its odd cells are negated.
//
//   cells:  0 1 2 3 4 5  --gather-->  0 2 4 5 3 1  --Fourier-->  Z  --modesOf(Z[k], Z[mirror of k])-->  modes
//
// All of it is linear over the complex numbers, so a value carries four real lines at once.
#ifndef MODES_GLSL
#define MODES_GLSL
#include "lib/fourier.glsl"
#include "lib/pressure_layout.glsl"

int placeOfCell(int cell) {
  return (cell & 1) == 0 ? cell >> 1 : LENGTH - 1 - (cell >> 1);
}

void putCell(int cell, vec4 value) {
  AT(placeOfCell(cell)) = times(value, ENTRY(cell).cellFactor);
}

vec4 takeCell(int cell) {
  return times(AT(placeOfCell(cell)), ENTRY(cell).cellFactor);
}

// A mode and its mirror are made of the same two frequencies. Some are their own mirror.
const int PAIRS = LENGTH / 2 + 1;

ivec2 pairOf(int mode) {
  int mirror = LENGTH - mode - transform.isShifted;
  return ivec2(mode, mirror == LENGTH ? 0 : mirror);
}

// Each comes out twice as large, which the eigenvalues allow for.
void takeModes(ivec2 pair, out vec4 modes[2]) {
  vec4 frequencies[2] = {AT(ENTRY(pair.x).place), AT(ENTRY(pair.y).place)};
  [[unroll]] for (int i = 0; i < 2; ++i) {
    vec2 factor = ENTRY(pair[i]).modeFactor;
    modes[i] = times(frequencies[i], factor) + times(frequencies[1 - i], factor * vec2(1.0, -1.0));
  }
}

void putModes(ivec2 pair, vec4 modes[2]) {
  // The constant mode has no mirror.
  float mirrored = pair.y == 0 && transform.isShifted == 0 ? 0.0 : 1.0;
  [[unroll]] for (int i = 0; i < 2; ++i) {
    AT(ENTRY(pair[i]).place) = times(modes[i] + mirrored * timesI(modes[1 - i]), ENTRY(pair[i]).modeFactor);
  }
}

// Along y or z, a thread's four lines are those through one quad of a packed array. Modes lie where
// the cells of their number do.
bool hasLine() {
  return int(gl_GlobalInvocationID.x) < 2 * ((transform.size.x + 7) >> 3);
}

Run runOnLine(int cell) {
  int quads = (transform.size.x + 7) >> 3;
  int line = min(int(gl_GlobalInvocationID.x), 2 * quads - 1);
  int parity = int(line >= quads);
  ivec2 row = transform.axis == 1 ? ivec2(cell, gl_WorkGroupID.y) : ivec2(gl_WorkGroupID.y, cell);
  return Run(ivec3(line - parity * quads, row), (parity + row.x + row.y) & 1);
}

int quadOnLine(int cell) {
  Run run = runOnLine(cell);
  return packedQuad(transform.size, run.at, run.colour);
}

#endif
