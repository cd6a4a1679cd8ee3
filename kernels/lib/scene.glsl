// The scene's constants, at binding 0.
#ifndef SCENE_GLSL
#define SCENE_GLSL
#include "lib/field.glsl"

layout(binding = 0) uniform SceneBlock {
  SceneParams scene;
};

#endif
