// From light to the levels of a pixel.
#ifndef TONE_GLSL
#define TONE_GLSL
#include "lib/kernel.glsl"
#include "lib/lattice.glsl"

// It has a toe, and a shoulder so long that the fire's hottest parts still differ.
vec3 filmicCurve(vec3 light) {
  vec3 toed = light * (light + 0.01) / (light + 0.03);
  vec3 exposed = log(1.0 + 2.0 * toed);
  return exposed / sqrt(4.5 + exposed * exposed);
}

vec3 toned(vec3 light) {
  return FILMIC ? filmicCurve(light) : 1.0 - exp(-light);
}

vec3 encodeSrgb(vec3 linear) {
  return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055,
             greaterThan(linear, vec3(0.0031308)));
}

// Up to a level either way, and the same in every frame.
vec3 dithered(vec3 colour, ivec2 pixel) {
  return DITHER ? colour + (latticeValues(ivec3(pixel, 0), 0u).rgb + latticeValues(ivec3(pixel, 1), 0u).rgb) / 510.0 : colour;
}

#endif
