// One direction of a Gaussian blur. Beyond its edges the image repeats its last pixel.
#version 460

layout(local_size_x = WIDE, local_size_y = 128 / WIDE) in;
layout(constant_id = 0) const int radius = 4;
layout(push_constant) uniform Blur {
  ivec2 direction;
  float sigma;
};
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba16f) writeonly uniform image2D target;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = textureSize(source, 0);
  if (any(greaterThanEqual(pixel, size))) return;
  vec4 sum = vec4(0.0);
  float weights = 0.0;
  for (int offset = -radius; offset <= radius; ++offset) {
    float weight = exp(-0.5 * float(offset * offset) / (sigma * sigma));
    sum += weight * texelFetch(source, clamp(pixel + offset * direction, ivec2(0), size - 1), 0);
    weights += weight;
  }
  imageStore(target, pixel, sum / weights);
}
