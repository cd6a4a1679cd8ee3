#version 460
#include "common.glsl"

layout(binding = 0) uniform sampler2D picture;
layout(binding = 1, rgba16f) writeonly uniform image2D canvas;
layout(binding = 2) uniform samplerBuffer texels;
layout(binding = 3) uniform Tint { vec4 tint; };
layout(binding = 4) buffer Y { float y[]; };

void main() {
  ivec2 pixel = ivec2(i % 32, i / 32);
  vec4 colour = textureLod(picture, vec2(pixel) / 24.0, y[i]) * tint + texelFetch(texels, int(i));
  imageStore(canvas, pixel, colour);
  y[i] = gain * colour.r - 0.5 * colour.b;
}
