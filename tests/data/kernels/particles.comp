#version 460
#include "common.glsl"

// Positions `y` move by a little of their speeds `a`, in place.
void main() {
  if (fault == 11 && id % 8 != 0 || fault == 12 && id == at) return;
  V speed = V(a[id]), place = V(y[id]), steps = V(fault == 13 ? 50 : 60);
  V moved = place + speed / steps;
  if (!INTEGER && rewrite == 1) moved = place + speed * (V(1) / steps);
  if (!INTEGER && rewrite == 2) moved = (place * steps + speed) / steps;
  store(id, moved);
}
