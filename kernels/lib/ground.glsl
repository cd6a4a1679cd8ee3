// The plane y = 0, lit by the sun through the cloud, and by the fire.
#ifndef GROUND_GLSL
#define GROUND_GLSL
#include "lib/obstacles.glsl"
#include "lib/storage.glsl"

// From gather_glow: each lamp's intensity, and behind it its position times the red of that.
layout(binding = BINDING_LAMPS) uniform sampler3D lamps;

const vec3 GROUND_COLOUR = vec3(0.26, 0.23, 0.19);
const float PI = 3.14159265;

// What a white surface gives back of the fire's light. Nothing shades it.
vec3 fireLightAt(vec3 point, vec3 normal) {
  // A lamp stands for a patch of this area, and is no point from nearby.
  float area = scene.extent.x * scene.extent.z / (LAMPS_ACROSS * LAMPS_ACROSS);
  vec3 light = vec3(0.0);
  for (int i = 0; i < LAMPS_ACROSS * LAMPS_ACROSS; ++i) {
    ivec2 lamp = ivec2(i % LAMPS_ACROSS, i / LAMPS_ACROSS);
    vec3 intensity = texelFetch(lamps, ivec3(lamp, 0), 0).rgb;
    if (intensity.r < 1e-20) continue;
    vec3 towards = texelFetch(lamps, ivec3(lamp, 1), 0).xyz / intensity.r - point;
    float squared = dot(towards, towards) + area;
    light += intensity * max(dot(normal, towards), 0.0) / (PI * squared * sqrt(squared));
  }
  return light;
}

// The shadow volume does not reach the ground outside the box, and in blocks not even within it.
float sunlightAt(vec3 point, sampler3D scalars, float time) {
  if (scene.toLight.y <= 0.0 || isInShade(point, time)) return 0.0;
  vec2 span = boxSpan(vec3(0.0), scene.extent, point, scene.toLight);
  float enter = max(span.x, 0.0);
  float stepLength = (span.y - enter) / GROUND_SHADOW_STEPS;
  float soot = 0.0;
  for (int i = 0; stepLength > 0.0 && i < GROUND_SHADOW_STEPS; ++i) {
    soot += filteredStored(SOURCE, scalars, (point + (enter + (i + 0.5) * stepLength) * scene.toLight) / scene.extent).w;
  }
  return scene.toLight.y * exp(-(scene.absorption + scene.scattering) * soot * stepLength);
}

float distanceToGround(vec3 direction) {
  return GROUND && scene.eye.y > 0.0 && direction.y < 0.0 ? min(-scene.eye.y / direction.y, NO_HIT) : NO_HIT;
}

// Far away it fades into the sky.
vec3 groundColour(vec3 point, vec3 sky, sampler3D scalars, float time) {
  float away = length(point.xz - 0.5 * scene.extent.xz) / (4.0 * max(scene.extent.x, scene.extent.z));
  vec3 light = scene.ambient + scene.lightIntensity * sunlightAt(point, scalars, time) + fireLightAt(point, vec3(0.0, 1.0, 0.0));
  return mix(sky, GROUND_COLOUR * light, exp(-away * away));
}

#endif
