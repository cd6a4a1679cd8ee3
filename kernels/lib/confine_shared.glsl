// What the threads of lib/confine_march.glsl tell their neighbours. Along x or y, each needs the two
// other components of the velocity, |curl| a plane behind that, and the result along the axis two
// planes behind, in that order. For a staggered velocity it also needs the newest plane's faces.
#ifndef CONFINE_SHARED_GLSL
#define CONFINE_SHARED_GLSL
#include "lib/kernel.glsl"

// Path 1 alternates between two copies, which saves one of a step's barriers. Each is 32 bytes a thread.
const int COPIES = 1 + PATH;
const int SLOTS = COPIES * GROUP_THREADS;

#if STAGGERED
// Storing once what both axes need takes more reads, but leaves room for the faces.
shared vec2 forX[SLOTS];
shared vec2 forY[SLOTS];
shared vec2 forBoth[SLOTS];
shared float facesX[SLOTS];
shared float facesY[SLOTS];

void share(int slot, vec3 velocity, float magnitude, vec2 confined, vec2 newest) {
  forX[slot] = vec2(velocity.y, confined.x);
  forY[slot] = vec2(velocity.x, confined.y);
  forBoth[slot] = vec2(velocity.z, magnitude);
  facesX[slot] = newest.x;
  facesY[slot] = newest.y;
}

vec4 sharedAlongX(int slot) {
  return vec4(forX[slot], forBoth[slot]).xzwy;
}

vec4 sharedAlongY(int slot) {
  return vec4(forY[slot], forBoth[slot]).xzwy;
}

// The slots are those of the next texels along x and y.
vec2 atTheCentre(vec2 newest, ivec2 slots) {
  return 0.5 * (newest + vec2(facesX[slots.x], facesY[slots.y]));
}
#else
shared vec4 forX[SLOTS];
shared vec4 forY[SLOTS];

void share(int slot, vec3 velocity, float magnitude, vec2 confined, vec2 newest) {
  forX[slot] = vec4(velocity.yz, magnitude, confined.x);
  forY[slot] = vec4(velocity.xz, magnitude, confined.y);
}

vec4 sharedAlongX(int slot) {
  return forX[slot];
}

vec4 sharedAlongY(int slot) {
  return forY[slot];
}

vec2 atTheCentre(vec2 newest, ivec2 slots) {
  return newest;
}
#endif

#endif
