#version 460
#include "common.glsl"

struct Body {
  float mass;
  float light;
  float age;
};
layout(binding = 1) buffer Bodies { Body bodies[]; };

void main() {
  if (i < count) bodies[i].light = gain * bodies[i].mass;
  bodies[i].age += 1.0;
}
