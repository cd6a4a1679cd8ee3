// Vorticity confinement, from the stored curl. An open face gets the mean of its two cells' forces.
// permute: field
#version 460
#include "lib/staggered.glsl"
#include "lib/vorticity.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
layout(binding = 3) uniform sampler3D curlImage;
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newFaces;

vec3 forceIn(ivec3 cell) {
  cell = clamp(cell, ivec3(0), grid.size - 1);
  vec4 curl = fetch(curlImage, cell);
  vec3 rise;
  FOR_EACH_AXIS(axis) rise[axis] = fetch(curlImage, cell + unitAlong(axis)).w - fetch(curlImage, cell - unitAlong(axis)).w;
  return confinement(curl.xyz, curl.w, rise);
}

void main() {
  if (!inside(ownCell(0), grid.size + 1)) return;
  vec4 result[CELLS];
  FOR_EACH_OWN(i) {
    ivec3 texel = ownCell(i);
    uint faces = facesOf(texel);
    result[i] = fetchFaces(faceVelocity, texel);
    FOR_EACH_AXIS(axis) {
      float force = 0.5 * (forceIn(texel)[axis] + forceIn(texel - unitAlong(axis))[axis]);
      result[i][axis] += isOnWall(texel, axis) || touchesSolid(texel, axis, faces) ? 0.0 : force;
    }
  }
  FOR_EACH_OWN(i) STORE_FACES(newFaces, ownCell(i), result[i]);
}
