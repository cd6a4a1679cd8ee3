// The frame: absorption, shadowed scattering and black-body emission along each view ray.
// permute: storage
#version 460
#include "lib/glow.glsl"
#include "lib/ground.glsl"
#include "lib/tone.glsl"

layout(push_constant) uniform RenderBlock {
  RenderParams render;
};
layout(binding = 1) uniform sampler3D scalars;
layout(binding = 2) uniform sampler3D shadow;
layout(binding = 3) uniform sampler3D blackbody;
layout(binding = 4) restrict writeonly buffer FrameBlock {
  uint pixels[];
};
layout(binding = 5) restrict writeonly buffer RadianceBlock {
  vec4 radiances[];
};

// Samples fetched together, so that their latencies overlap.
const int BATCH = 1 << PATH;
// Below these, a sample or all that lies behind it changes no 8-bit pixel.
const float NEGLIGIBLE_DEPTH = 1e-7;
const float NEGLIGIBLE_TRANSMITTANCE = 1e-5;

const vec3 SKY_LOW = vec3(0.13, 0.16, 0.22);
const vec3 SKY_HIGH = vec3(0.045, 0.075, 0.15);
const vec3 OBSTACLE_COLOUR = vec3(0.55, 0.6, 0.62);

float lightAt(vec3 place) {
  return scene.ambient + scene.lightIntensity * filteredStored(OWN, shadow, place).x;
}

#if SPARSE
const bool SKIPS_AIR = true;
const float BLOCK_SIDE = BLOCK_CELLS;

vec3 gridSize() {
  return vec3(sourceLayout.size);
}

vec3 cellsTo(vec3 place) {
  return positionOf(SOURCE, place);
}

bool isAir(ivec3 block) {
  return slotOf(SOURCE, block) == AIR_SLOT;
}
#else
const bool SKIPS_AIR = HAS_SMOKE_MAP;
layout(binding = BINDING_SMOKE_MAP) uniform sampler3D smokeMap;
const float BLOCK_SIDE = SMOKE_MAP_CELLS;

vec3 gridSize() {
  return scene.extent / scene.cellSize;
}

vec3 cellsTo(vec3 place) {
  return clamp(place * gridSize() - 0.5, vec3(0.0), gridSize() - 1.0);
}

// The map may hold means of eight cells, and their rounding takes as much again.
bool isAir(ivec3 block) {
  return 16.0 * texelFetch(smokeMap, block, 0).x * render.stepLength * (scene.absorption + scene.scattering) < NEGLIGIBLE_DEPTH;
}
#endif

// The first sample from the i-th on that lies in a block with smoke. The samples keep their places. Up
// to the sample `known`, the ray is still in the last such block.
float skipAir(float i, inout float known, float steps, vec3 entry, vec3 stride) {
  if (!SKIPS_AIR || i < known) return i;
  vec3 cellsPerStep = stride * gridSize();
  vec3 stepsPerCell = 1.0 / max(abs(cellsPerStep), 1e-12);
  for (; i < steps; i = known) {
    vec3 position = cellsTo(entry + (i + 0.5 * min(steps - i, 1.0)) * stride);
    ivec3 block = ivec3(position * (1.0 / BLOCK_SIDE));
    vec3 within = position - vec3(block) * BLOCK_SIDE;
    vec3 ahead = mix(within, BLOCK_SIDE - within, greaterThan(cellsPerStep, vec3(0.0))) * stepsPerCell;
    known = i + max(ceil(min(min(ahead.x, ahead.y), ahead.z)), 1.0);
    if (!isAir(block)) break;
  }
  return i;
}

// The light that the volume sends along the ray, and in w the share that passes through it.
vec4 march(vec3 direction, float enter, float leave) {
  vec4 result = vec4(0.0, 0.0, 0.0, 1.0);
  float extinction = scene.absorption + scene.scattering;
  if (enter >= leave || extinction <= 0.0) return result;
  // Whole steps and then a shorter one. Dividing the ray evenly would show bands where the count
  // changes from one pixel to the next.
  float steps = (leave - enter) / render.stepLength;
  vec3 stride = render.stepLength * direction / scene.extent;
  vec3 entry = (scene.eye + enter * direction) / scene.extent;
  float albedo = scene.scattering / extinction;

  float known = 0.0;
  for (float i = skipAir(0.0, known, steps, entry, stride); i < steps && result.w > NEGLIGIBLE_TRANSMITTANCE;
       i = skipAir(i + BATCH, known, steps, entry, stride)) {
    vec3 places[BATCH];
    vec2 samples[BATCH];  // temperature, and optical depth
    [[unroll]] for (int k = 0; k < BATCH; ++k) {
      float share = clamp(steps - i - k, 0.0, 1.0);
      places[k] = entry + (i + k + 0.5 * share) * stride;
      samples[k] = filteredStored(SOURCE, scalars, places[k]).zw * vec2(1.0, share * render.stepLength * extinction);
    }
    [[unroll]] for (int k = 0; k < BATCH; ++k) {
      if (samples[k].y < NEGLIGIBLE_DEPTH) continue;
      // Soot emits as much as it absorbs (Kirchhoff's law).
      vec3 source = (1.0 - albedo) * glowAt(blackbody, samples[k].x) + albedo * lightAt(places[k]);
      result += result.w * (1.0 - exp(-samples[k].y)) * vec4(source, -1.0);
    }
  }
  return result;
}

vec3 obstacleColour(Hit hit, vec3 direction) {
  vec3 point = scene.eye + hit.distance * direction;
  vec3 normal = surfaceNormal(scene.obstacles[hit.obstacle], point, render.time);
  // The blur spreads the obstacle's dark inside over its surface, so look further out.
  float lit = filteredStored(OWN, shadow, (point + render.surfaceOffset * normal) / scene.extent).x;
  return OBSTACLE_COLOUR * (scene.ambient * (1.5 + 0.5 * normal.y) +
                            scene.lightIntensity * lit * max(dot(normal, scene.toLight), 0.0) +
                            (GROUND ? fireLightAt(point, normal) : vec3(0.0)));
}

void main() {
  ivec2 pixel = ownCell(0).xy;
  if (any(greaterThanEqual(pixel, render.pixels))) return;
  vec2 screen = 2.0 * (vec2(pixel) + 0.5) / vec2(render.pixels) - 1.0;
  vec3 direction = normalize(scene.forward + screen.x * scene.right - screen.y * scene.up);

  vec2 span = boxSpan(vec3(0.0), scene.extent, scene.eye, direction);
  Hit hit = firstHit(scene.eye, direction, render.time);
  vec4 volume = march(direction, max(span.x, 0.0), min(span.y, hit.distance));
  vec3 behind = mix(SKY_HIGH, SKY_LOW, 0.5 + 0.5 * screen.y);
  if (distanceToGround(direction) < hit.distance) {
    behind = groundColour(scene.eye + distanceToGround(direction) * direction, behind, scalars, render.time);
  } else if (hit.obstacle >= 0) {
    behind = obstacleColour(hit, direction);
  }
  vec3 colour = encodeSrgb(toned(scene.exposure * (volume.rgb + volume.w * behind)));

  int index = pixel.y * render.pixels.x + pixel.x;
  pixels[index] = packUnorm4x8(vec4(dithered(colour, pixel), 1.0));
  if (render.writeRadiance != 0) radiances[index] = volume;
}
