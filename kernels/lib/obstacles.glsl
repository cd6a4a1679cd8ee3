// The obstacles' shapes. Moving the point back in time stands for moving the obstacle forward.
#ifndef OBSTACLES_GLSL
#define OBSTACLES_GLSL
#include "lib/shapes.glsl"

const float NO_HIT = 1e30;

// Surfaces often pass exactly through cell centres. The nudge decides those ties the same way on
// every device, and so that a plate one cell thick takes exactly one cell.
vec3 nudged(vec3 point) {
  return point + 1e-3 * scene.cellSize;
}

vec3 lowOf(ObstacleParams obstacle) {
  return min(obstacle.a, obstacle.b) - obstacle.radius;
}

vec3 highOf(ObstacleParams obstacle) {
  return max(obstacle.a, obstacle.b) + obstacle.radius;
}

bool holds(ObstacleParams obstacle, vec3 point, float time) {
  point = nudged(point) - time * obstacle.velocity.xyz;
  if (isTraced(obstacle)) return point == clamp(point, lowOf(obstacle), highOf(obstacle)) && gapOf(obstacle, point) < 0.0;
  vec3 offset = offsetFrom(obstacle, point);
  return obstacle.radius == 0.0 ? all(lessThan(abs(offset), 0.5 * (obstacle.b - obstacle.a)))
                                : length(offset) < obstacle.radius;
}

// The first obstacle that holds the point, or -1.
int obstacleAt(vec3 point, float time) {
  for (int i = 0; i < scene.obstacleCount; ++i) {
    if (holds(scene.obstacles[i], point, time)) return i;
  }
  return -1;
}

// Where a ray enters and leaves a box. It misses if x > y.
vec2 boxSpan(vec3 low, vec3 high, vec3 origin, vec3 direction) {
  vec3 inverse = 1.0 / mix(direction, vec3(1e-12), lessThan(abs(direction), vec3(1e-12)));
  vec3 near = min((low - origin) * inverse, (high - origin) * inverse);
  vec3 far = max((low - origin) * inverse, (high - origin) * inverse);
  return vec2(max(max(near.x, near.y), near.z), min(min(far.x, far.y), far.z));
}

// The first t > 0 at which offset + t * direction has come within `radius` of zero.
float approach(vec3 offset, vec3 direction, float radius) {
  float speed = dot(direction, direction);
  float closest = -dot(offset, direction) / max(speed, 1e-20);
  vec3 miss = offset + closest * direction;
  float depth = radius * radius - dot(miss, miss);
  float t = closest - sqrt(max(depth, 0.0) / max(speed, 1e-20));
  return depth > 0.0 && t > 0.0 ? t : NO_HIT;
}

float tracedDistance(ObstacleParams obstacle, vec3 origin, vec3 direction) {
  vec2 span = boxSpan(lowOf(obstacle), highOf(obstacle), origin, direction);
  vec2 last = vec2(0.0);  // how far along the ray, and the gap there
  float t = max(span.x, 0.0);
  for (int i = 0; i < TRACE_MOST_STEPS && t <= span.y + scene.cellSize; ++i) {
    float gap = gapOf(obstacle, origin + t * direction);
    if (gap < 0.0) return i > 0 ? mix(last.x, t, last.y / (last.y - gap)) : t > 0.0 ? t : NO_HIT;
    last = vec2(t, gap);
    t += max(TRACE_SHARE * gap, TRACE_LEAST_STEP * scene.cellSize);
  }
  return NO_HIT;
}

// The distance at which a ray from outside meets the obstacle.
float hitDistance(ObstacleParams obstacle, vec3 origin, vec3 direction) {
  if (isTraced(obstacle)) return tracedDistance(obstacle, origin, direction);
  if (obstacle.radius == 0.0) {
    vec2 span = boxSpan(obstacle.a, obstacle.b, origin, direction);
    return span.x <= span.y && span.x > 0.0 ? span.x : NO_HIT;
  }
  vec3 offset = origin - obstacle.a;
  float ends = min(approach(offset, direction, obstacle.radius),
                   approach(origin - obstacle.b, direction, obstacle.radius));
  float axisLength = distance(obstacle.a, obstacle.b);
  if (axisLength == 0.0) return ends;
  vec3 axis = (obstacle.b - obstacle.a) / axisLength;
  float side = approach(offset - dot(offset, axis) * axis, direction - dot(direction, axis) * axis,
                        obstacle.radius);
  float along = dot(offset, axis) + side * dot(direction, axis);
  return side < ends && along > 0.0 && along < axisLength ? side : ends;
}

struct Hit {
  float distance;
  int obstacle;
};

Hit firstHit(vec3 origin, vec3 direction, float time) {
  Hit first = Hit(NO_HIT, -1);
  for (int i = 0; OBSTACLES && i < scene.obstacleCount; ++i) {
    ObstacleParams obstacle = scene.obstacles[i];
    float t = hitDistance(obstacle, origin - time * obstacle.velocity.xyz, direction);
    if (t < first.distance) first = Hit(t, i);
  }
  return first;
}

// Whether the point lies in an obstacle, or behind one as the light sees it.
bool isInShade(vec3 point, float time) {
  return OBSTACLES && (obstacleAt(point, time) >= 0 || firstHit(nudged(point), scene.toLight, time).obstacle >= 0);
}

vec3 surfaceNormal(ObstacleParams obstacle, vec3 point, float time) {
  point -= time * obstacle.velocity.xyz;
  if (isTraced(obstacle)) {
    vec3 rise = vec3(0.0);
    for (int face = 0; face < 6; ++face) {
      vec3 outwards = vec3((2 * (face & 1) - 1) * unitAlong(face >> 1));
      rise += outwards * gapOf(obstacle, point + 0.5 * scene.cellSize * outwards);
    }
    return rise / max(length(rise), 1e-20);
  }
  vec3 offset = offsetFrom(obstacle, point);
  if (obstacle.radius > 0.0) return normalize(offset);
  vec3 gap = abs(offset) - 0.5 * (obstacle.b - obstacle.a);
  return sign(offset) * vec3(unitAlong(gap.x > max(gap.y, gap.z) ? 0 : gap.y > gap.z ? 1 : 2));
}

// False only if the obstacle does not come within a cell of the box.
bool isNear(ObstacleParams obstacle, vec3 low, vec3 high, float time) {
  vec3 moved = time * obstacle.velocity.xyz;
  return all(lessThan(lowOf(obstacle) + moved - scene.cellSize, high)) &&
         all(greaterThan(highOf(obstacle) + moved + scene.cellSize, low));
}

bool nearAnObstacle(vec3 low, vec3 high, float time) {
  for (int i = 0; i < scene.obstacleCount; ++i) {
    if (isNear(scene.obstacles[i], low, high, time)) return true;
  }
  return false;
}

#endif
