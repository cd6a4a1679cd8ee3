// Sums the fire up as a few lamps, for the ground and the obstacles. A group is a lamp, and each of
// its threads looks up one column of the box from below.
// permute: storage
#version 460
#include "lib/glow.glsl"
#include "lib/scene.glsl"
#include "lib/storage.glsl"

layout(binding = 1) uniform sampler3D scalars;
layout(binding = 2) uniform sampler3D blackbody;
layout(binding = 3, rgba32f) restrict writeonly uniform image3D newLamps;

// Its light, and its place weighted by the red of that.
shared vec3 columnLights[GROUP_THREADS];
shared vec3 columnPlaces[GROUP_THREADS];

void main() {
  vec2 across = (vec2(gl_GlobalInvocationID.xy) + 0.5) / GLOW_SAMPLES;
  float extinction = scene.absorption + scene.scattering;
  vec3 light = vec3(0.0);
  vec3 place = vec3(0.0);
  float passed = 1.0;
  for (int i = 0; i < GLOW_SAMPLES; ++i) {
    vec3 at = vec3(across.x, (i + 0.5) / GLOW_SAMPLES, across.y);
    vec2 gas = filteredStored(SOURCE, scalars, at).zw;
    float taken = passed * (1.0 - exp(-extinction * gas.y * scene.extent.y / GLOW_SAMPLES));
    vec3 own = taken * glowAt(blackbody, gas.x);
    light += own;
    place += own.r * at;
    passed -= taken;
  }
  columnLights[gl_LocalInvocationIndex] = light;
  columnPlaces[gl_LocalInvocationIndex] = place;
  barrier();
  if (gl_LocalInvocationIndex != 0u) return;
  for (int i = 1; i < GROUP_THREADS; ++i) {
    light += columnLights[i];
    place += columnPlaces[i];
  }
  float share = scene.extent.x * scene.extent.z / (GLOW_SAMPLES * GLOW_SAMPLES) * scene.absorption / max(extinction, 1e-20);
  imageStore(newLamps, ivec3(gl_WorkGroupID.xy, 0), vec4(share * light, 0.0));
  imageStore(newLamps, ivec3(gl_WorkGroupID.xy, 1), vec4(share * place * scene.extent, 0.0));
}
