// The pressure equation of one level: sum of weight * (neighbour - p) = rhs.
#ifndef STENCIL_GLSL
#define STENCIL_GLSL
#include "lib/flow_block.glsl"
#include "lib/pressure_layout.glsl"

layout(push_constant) uniform SolverBlock {
  SolverParams solver;
};

struct Balance {
  Values laplacian;
  Values inverseDiagonal;  // 0 in a cell that has no equation, such as a solid one
};

Values weightDown(vec4 edge, Indices i, int cells) {
  Values weight = mix(Values(1.0), Values(edge.x), isEqual(i, Indices(0)));
  return REGULAR ? weight : mix(weight, Values(edge.z), isEqual(i, Indices(cells - 1)));
}

Values weightUp(vec4 edge, Indices i, int cells) {
  Values weight = REGULAR ? Values(1.0) : mix(Values(1.0), Values(edge.y), isEqual(i, Indices(cells - 2)));
  return mix(weight, Values(edge.w), isEqual(i, Indices(cells - 1)));
}

Balance generalBalance(Level level, Run run, FaceBits faces, Neighbourhood around) {
  Values weights[6] = {weightDown(level.edgeX, columnsOf(run), level.size.x),
                       weightUp(level.edgeX, columnsOf(run), level.size.x),
                       weightDown(level.edgeY, Indices(run.at.y), level.size.y),
                       weightUp(level.edgeY, Indices(run.at.y), level.size.y),
                       weightDown(level.edgeZ, Indices(run.at.z), level.size.z),
                       weightUp(level.edgeZ, Indices(run.at.z), level.size.z)};
#if PRESSURE_PACKED
  if (REGULAR) weights[0].yzw = weights[1].xyz = vec3(1.0);
#endif
  Values laplacian = Values(0.0);
  Values diagonal = Values(0.0);
  // Downwards, so that the y and z weights, which a run shares, are added once.
  [[unroll]] for (int face = 5; face >= 0; --face) {
    Values weight = weights[face];
    if (OBSTACLES) weight = mix(Values(0.0), weight, isEqual(faces & (1u << face), FaceBits(0u)));
    // Summing differences keeps the digits that a large, smooth pressure would cancel.
    laplacian += weight * (around.beyond[face] - around.centre);
    diagonal += weight;
  }
  if (!OBSTACLES) return Balance(laplacian, 1.0 / diagonal);
  return Balance(laplacian, mix(1.0 / diagonal, Values(0.0), isEqual(diagonal, Values(0.0))));
}

float regularDiagonal(vec4 edge, bool first, bool last) {
  return (first ? edge.x : 1.0) + (last ? edge.w : 1.0);
}

float regularDiagonalAcross(Level level, ivec3 at) {
  return regularDiagonal(level.edgeY, at.y == 0, at.y == level.size.y - 1) +
         regularDiagonal(level.edgeZ, at.z == 0, at.z == level.size.z - 1);
}

// Every neighbour in the grid has the weight 1 and every other one the value 0, so the edges show
// in the diagonal alone.
Balance regularBalance(Level level, Run run, Neighbourhood around) {
  float across = regularDiagonalAcross(level, run.at);
#if PRESSURE_PACKED
  bool odd = parityOf(run) == 1;
  float first = regularDiagonal(level.edgeX, !odd && run.at.x == 0, false);
  float last = regularDiagonal(level.edgeX, false, odd && run.at.x == level.quadsPerRow - 1);
  vec4 diagonal = across + vec4(first, 2.0, 2.0, last);
#else
  float diagonal = across + regularDiagonal(level.edgeX, run.at.x == 0, run.at.x == level.size.x - 1);
#endif
  Values sum = (around.beyond[0] + around.beyond[1]) + (around.beyond[2] + around.beyond[3]) +
               (around.beyond[4] + around.beyond[5]);
  return Balance(sum - diagonal * around.centre, 1.0 / diagonal);
}

Balance balanceOf(Level level, Run run, FaceBits faces, Neighbourhood around) {
  if (REGULAR && faces == FaceBits(0u)) return regularBalance(level, run, around);
  return generalBalance(level, run, faces, around);
}

Balance balanceOf(Level level, Run run, Neighbourhood around) {
  return balanceOf(level, run, facesOfRun(level, run), around);
}

Values relaxed(Balance balance, Values pressure, Values rhs, float omega) {
  Values result = pressure + omega * (balance.laplacian - rhs) * balance.inverseDiagonal;
  if (!OBSTACLES) return result;
  return mix(result, Values(0.0), isEqual(balance.inverseDiagonal, Values(0.0)));
}

Values residualOf(Level level, Run run, Neighbourhood around, Values rhs) {
  return withinRow(level.size, run, rhs - balanceOf(level, run, around).laplacian);
}

#if IN_LEVELS
// The parameters have level 0, and as their `mode` the range of blocks that the dispatch covers.
bool enterRuns() {
  return enterFlowBlock(solver.mode, ivec3(FLOW_CELLS / 8, FLOW_CELLS, FLOW_CELLS), solver.backwards != 0);
}

// All cells of these levels are cubes, so the weights at their edges are those of level 0.
Level levelAt(int depth) {
  Level level = solver.level;
  for (int i = 0; i < depth; ++i) {
    level.firstQuad += 2 * ((solver.level.size.x >> i) + 7 >> 3) * (solver.level.size.y >> i) * (solver.level.size.z >> i);
  }
  level.size >>= depth;
  level.quadsPerRow = (level.size.x + 7) >> 3;
  return level;
}

ivec3 ownPlace(int i) {
  return ownCell(i);
}
#else
bool enterRuns() {
  return true;
}

Level levelAt(int depth) {
  return solver.level;
}

// The place of this thread's i-th run. Groups start at the far end of z in a backwards dispatch.
ivec3 ownPlace(int i) {
  uvec3 group = gl_WorkGroupID;
  if (solver.backwards != 0) group.z = gl_NumWorkGroups.z - 1u - group.z;
  ivec3 thread = ivec3(group * gl_WorkGroupSize + gl_LocalInvocationID);
  return thread * ivec3(CELLS_X, CELLS_Y, CELLS_Z) + ownOffset(i);
}
#endif

#endif
