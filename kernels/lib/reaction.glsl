#ifndef REACTION_GLSL
#define REACTION_GLSL
#include "lib/step.glsl"

// Burns and cools the scalars of one cell, and returns the fuel that burnt.
float react(inout vec4 scalars) {
  float fuel = scalars.x;
  float oxygen = scalars.y;
  float burn = 0.0;
  if (scalars.z > scene.ignition && fuel > 0.001 && oxygen > 0.001) {
    burn = min(scene.burnRate * fuel * oxygen * scene.dt, fuel);
    if (scene.oxygenUse * burn > oxygen) burn = oxygen / scene.oxygenUse;
  }
  scalars += burn * vec4(-1.0, -scene.oxygenUse, scene.heat, scene.smoke);
  scalars.y = max(scalars.y, 0.0);  // the division above can round it just below
  scalars.z = max(0.0, scalars.z - scene.cooling * scalars.z * scene.dt);
  if (WEATHER) scalars.w *= scene.sootKept;
  return burn;
}

// With the lift, and then the drag.
vec3 buoyed(Fluid fluid) {
  float lift = scene.buoyancy * fluid.scalars.z - scene.weight * fluid.scalars.w;
  vec3 lifted = fluid.velocity + vec3(0.0, lift * scene.dt, 0.0);
  return WEATHER ? lifted + scene.windShare * (scene.wind - lifted) : lifted;
}

#endif
