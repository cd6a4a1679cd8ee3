// How far a point is from a shape that stands still. Cones and meshes exist only with SHAPES.
#ifndef SHAPES_GLSL
#define SHAPES_GLSL
#include "lib/scene.glsl"

// The distance fields, one behind the other along z.
layout(binding = BINDING_MESHES) uniform sampler3D meshes;

// From the shape's skeleton, a segment or a box's centre, to the point.
vec3 offsetFrom(ObstacleParams shape, vec3 point) {
  if (shape.radius == 0.0) return point - 0.5 * (shape.a + shape.b);
  vec3 axis = shape.b - shape.a;
  float along = dot(point - shape.a, axis) / max(dot(axis, axis), 1e-20);
  return point - shape.a - clamp(along, 0.0, 1.0) * axis;
}

bool isTraced(ObstacleParams shape) {
  return SHAPES && shape.kind != KIND_PRIMITIVE;
}

float gapOfCone(ObstacleParams cone, vec3 point) {
  float height = distance(cone.a, cone.b);
  vec3 axis = (cone.b - cone.a) / height;
  float along = dot(point - cone.a, axis);
  float radial = distance(point, cone.a + along * axis);
  float side = (radial * height - along * cone.radius) / length(vec2(height, cone.radius));
  return max(max(side, radial - cone.radius), max(-along, along - height));
}

// Interpolated by hand: a filter's coarse weights would make other cells solid on each device.
float gapOfMesh(ObstacleParams mesh, vec3 point) {
  ivec4 place = scene.meshPlaces[mesh.kind - KIND_FIRST_MESH];
  vec3 within = clamp(point, mesh.a, mesh.b);
  vec3 index = (within - mesh.a) / (mesh.b - mesh.a) * vec3(place.xyz - 1);
  ivec3 first = min(ivec3(index), place.xyz - 2);
  vec3 weight = index - vec3(first);
  first.z += place.w;
  vec4 planes[2];
  [[unroll]] for (int corner = 0; corner < 8; ++corner) {
    planes[corner >> 2][corner & 3] = texelFetch(meshes, first + cornerOffset(corner), 0).x;
  }
  vec4 square = mix(planes[0], planes[1], weight.z);
  vec2 row = mix(square.xy, square.zw, weight.y);
  float gap = mix(row.x, row.y, weight.x);
  return point == within ? gap : length(vec2(gap, distance(point, within)));
}

// Negative inside. Outside it may be less than the true distance.
float gapOf(ObstacleParams shape, vec3 point) {
  if (isTraced(shape)) return shape.kind == KIND_CONE ? gapOfCone(shape, point) : gapOfMesh(shape, point);
  vec3 offset = offsetFrom(shape, point);
  vec3 gaps = abs(offset) - 0.5 * (shape.b - shape.a);
  return shape.radius == 0.0 ? max(max(gaps.x, gaps.y), gaps.z) : length(offset) - shape.radius;
}

#endif
