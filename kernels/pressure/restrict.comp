// Residual and restriction in one pass. A thread takes eight cells of a fine row; four rows meet in
// shared memory, and each of their threads finishes one coarse cell. It also does the coarse
// level's first half-sweep, which from a zero guess needs no neighbours; omega 0 leaves that out.
// permute: pressure
#version 460
#define PRESSURE_PACKED 1
#include "lib/transfer.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 3
#include "lib/array.glsl"
#define ARRAY coarseRhs
#define ARRAY_BINDING 4
#define ARRAY_WRITTEN
#include "lib/array.glsl"
#define ARRAY correction
#define ARRAY_BINDING 5
#define ARRAY_WRITTEN
#include "lib/array.glsl"

shared vec4 pairSums[GROUP_THREADS];

float inverseDiagonalOf(Level level, ivec3 cell) {
  if (REGULAR && facesAt(level.size, level.firstQuad, cell) == 0u) {
    return 1.0 / (regularDiagonalAcross(level, cell) +
                  regularDiagonal(level.edgeX, cell.x == 0, cell.x == level.size.x - 1));
  }
  // One lane of the run that holds the cell.
  Run run = Run(ivec3(cell.x >> 3, cell.yz), (cell.x + cell.y + cell.z) & 1);
  Neighbourhood zeros = {vec4(0.0), {vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0)}};
  vec4 lanes = generalBalance(level, run, facesOfRun(level, run), zeros).inverseDiagonal;
  return dot(lanes, vec4(equal(columnsOf(run), cell.xxxx)));
}

void main() {
  Level fine = solver.level;
  ivec3 place = ownPlace(0);
  vec4 sums = vec4(0.0);
  if (inside(place, runExtent(fine))) {
    FOR_EACH_COLOUR(colour) {
      Run run = Run(place, colour);
      vec4 widths = mix(vec4(1.0), fine.lastWidth.xxxx, equal(columnsOf(run), fine.size.xxxx - 1));
      sums += (REGULAR ? vec4(1.0) : widths) * residualOf(fine, run, pressureAround(fine.size, run), rhsRun(fine.size, run));
    }
    vec3 widths = widthsOf(fine, place);
    sums *= widths.y * widths.z;
  }
  int own = int(gl_LocalInvocationIndex);
  pairSums[own] = sums;
  barrier();

  int row = int(gl_WorkGroupSize.x);
  int plane = row * int(gl_WorkGroupSize.y);
  ivec2 child = place.yz & 1;
  int first = own - child.x * row - child.y * plane;
  int lane = child.x + 2 * child.y;
  float sum = pairSums[first][lane] + pairSums[first + row][lane] + pairSums[first + plane][lane] +
              pairSums[first + row + plane][lane];

  Level coarse = levelBelow(fine);
  ivec3 parent = ivec3(4 * place.x + lane, place.yz >> 1);
  if (!inside(parent, coarse.size)) return;
  float value = coarseRhs(coarse, parent, sum);
  coarseRhsSetCell(coarse.size, parent, value);
  float guess = 0.0;
  if (((parent.x + parent.y + parent.z) & 1) == 0) {
    guess = -solver.omega * value * inverseDiagonalOf(coarse, parent);
  }
  correctionSetCell(coarse.size, parent, guess);
}
