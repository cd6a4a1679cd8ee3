// The pressure equation of one level: sum of weight * (neighbour - p) = rhs.
#ifndef STENCIL_GLSL
#define STENCIL_GLSL
#include "lib/pressure_layout.glsl"

layout(push_constant) uniform SolverBlock {
  SolverParams solver;
};

struct Stencil {
  Values weight[6];
  Values inverseDiagonal;  // 0 in a cell that has no equation, such as a solid one
};

Values weightDown(vec4 edge, Indices i, int cells) {
  Values weight = mix(Values(1.0), Values(edge.x), isEqual(i, Indices(0)));
  return mix(weight, Values(edge.z), isEqual(i, Indices(cells - 1)));
}

Values weightUp(vec4 edge, Indices i, int cells) {
  Values weight = mix(Values(1.0), Values(edge.y), isEqual(i, Indices(cells - 2)));
  return mix(weight, Values(edge.w), isEqual(i, Indices(cells - 1)));
}

Stencil stencilWithFaces(Level level, Run run, FaceBits faces) {
  Stencil stencil;
  stencil.weight[0] = weightDown(level.edgeX, columnsOf(run), level.size.x);
  stencil.weight[1] = weightUp(level.edgeX, columnsOf(run), level.size.x);
  stencil.weight[2] = weightDown(level.edgeY, Indices(run.at.y), level.size.y);
  stencil.weight[3] = weightUp(level.edgeY, Indices(run.at.y), level.size.y);
  stencil.weight[4] = weightDown(level.edgeZ, Indices(run.at.z), level.size.z);
  stencil.weight[5] = weightUp(level.edgeZ, Indices(run.at.z), level.size.z);
  Values diagonal = Values(0.0);
  // Downwards, so that the y and z weights, which a run shares, are added once.
  [[unroll]] for (int face = 5; face >= 0; --face) {
    if (OBSTACLES) {
      stencil.weight[face] = mix(Values(0.0), stencil.weight[face],
                                 isEqual(faces & (1u << face), FaceBits(0u)));
    }
    diagonal += stencil.weight[face];
  }
  stencil.inverseDiagonal = 1.0 / diagonal;
  if (OBSTACLES) {
    stencil.inverseDiagonal =
        mix(stencil.inverseDiagonal, Values(0.0), isEqual(diagonal, Values(0.0)));
  }
  return stencil;
}

Stencil stencilOf(Level level, Run run) {
  return stencilWithFaces(level, run, facesOfRun(level, run));
}

// Summing differences keeps the digits that a large, smooth pressure would cancel.
Values laplacian(Stencil stencil, Neighbourhood around) {
  Values sum = Values(0.0);
  [[unroll]] for (int face = 0; face < 6; ++face) {
    sum += stencil.weight[face] * (around.beyond[face] - around.centre);
  }
  return sum;
}

Values withoutSolids(Stencil stencil, Values values) {
  if (!OBSTACLES) return values;
  return mix(values, Values(0.0), isEqual(stencil.inverseDiagonal, Values(0.0)));
}

Values relaxed(Stencil stencil, Neighbourhood around, Values rhs, float omega) {
  Values change = (laplacian(stencil, around) - rhs) * stencil.inverseDiagonal;
  return withoutSolids(stencil, around.centre + omega * change);
}

// 0 in the padding of a packed row.
Values residualOf(Level level, Run run, Neighbourhood around, Values rhs) {
  Values residual = rhs - laplacian(stencilOf(level, run), around);
  return mix(Values(0.0), residual, isBelow(columnsOf(run), Indices(level.size.x)));
}

// The place of this thread's i-th run. Groups start at the far end of z in a backwards dispatch.
ivec3 ownPlace(int i) {
  uvec3 group = gl_WorkGroupID;
  if (solver.backwards != 0) group.z = gl_NumWorkGroups.z - 1u - group.z;
  ivec3 thread = ivec3(group * gl_WorkGroupSize + gl_LocalInvocationID);
  return thread * ivec3(CELLS_X, CELLS_Y, CELLS_Z) + ownOffset(i);
}

#endif
