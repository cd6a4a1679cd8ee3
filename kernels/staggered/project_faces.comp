// Subtracts the pressure's difference across each face. It also stores the velocity at the centres,
// for the traces of the next step.
// permute: field pressure layout
#version 460
#include "lib/pressure_beyond.glsl"
#include "lib/staggered.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newFaces;
layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  if (!inside(ownCell(0), grid.size + 1)) return;
  Faces result[CELLS];
  FOR_EACH_OWN(i) {
    ivec3 cell = min(ownCell(i), grid.size - 1);
    uint faces = facesOf(cell);
    float own = pressureNear(cell);
    result[i] = facesAround(faceVelocity, cell);
    FOR_EACH_AXIS(axis) {
      result[i].lower[axis] -= own - pressureBeyond(cell, 2 * axis, faces, own);
      result[i].upper[axis] -= pressureBeyond(cell, 2 * axis + 1, faces, own) - own;
    }
  }
  FOR_EACH_OWN(i) {
    STORE_FACES(newFaces, ownCell(i), texelFrom(result[i], ownCell(i)));
    STORE(newVelocity, ownCell(i), centreOf(result[i]));
  }
}
