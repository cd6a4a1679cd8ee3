// Subtracts the pressure's difference across each face. It also stores the velocity at the centres,
// for the traces of the next step.
// permute: field pressure layout
#version 460
#include "lib/pressure_beyond.glsl"
#include "lib/staggered.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newFaces;
layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

Faces projected(ivec3 cell) {
  uint faces = facesOf(cell);
  float own = pressureNear(cell);
  Faces result = facesAround(faceVelocity, cell);
  FOR_EACH_AXIS(axis) {
    result.lower[axis] -= own - pressureBeyond(cell, 2 * axis, faces, own);
    result.upper[axis] -= pressureBeyond(cell, 2 * axis + 1, faces, own) - own;
  }
  return result;
}

// The same with fluid all around. Without clamps, a thread's cells share their loads.
Faces projectedInTheOpen(ivec3 cell) {
  float own = pressureCell(grid.size, cell);
  Faces result;
  result.lower = texelFetch(faceVelocity, cell, 0);
  FOR_EACH_AXIS(axis) {
    ivec3 next = cell + unitAlong(axis);
    result.lower[axis] -= own - pressureCell(grid.size, cell - unitAlong(axis));
    result.upper[axis] = texelFetch(faceVelocity, next, 0)[axis] - (pressureCell(grid.size, next) - own);
  }
  return result;
}

void main() {
  if (!inside(ownCell(0), grid.size + 1)) return;
  Faces result[CELLS];
  uint blocked = 0u;
  FOR_EACH_OWN(i) blocked |= facesOf(ownCell(i));
  if (blocked == 0u && inside(ownCell(0) - 1, grid.size) && inside(ownCell(CELLS - 1) + 1, grid.size)) {
    FOR_EACH_OWN(i) result[i] = projectedInTheOpen(ownCell(i));
  } else {
    FOR_EACH_OWN(i) result[i] = projected(min(ownCell(i), grid.size - 1));
  }
  FOR_EACH_OWN(i) {
    STORE_FACES(newFaces, ownCell(i), texelFrom(result[i], ownCell(i)));
    STORE(newVelocity, ownCell(i), centreOf(result[i]));
  }
}
