// For a pass in HLSL: the scene's constants, and the step's. shared/params.h lists their members.
#ifndef STEP_HLSLI
#define STEP_HLSLI
#define vec2 float2
#define vec3 float3
#define vec4 float4
#define ivec2 int2
#define ivec3 int3
#define ivec4 int4
#include "shared/params.h"

ConstantBuffer<SceneParams> scene;

// A pass that replaces or follows one of the shadow or the picture defines PARAMS as ShadowParams
// or RenderParams before it includes this.
#ifndef PARAMS
#define PARAMS StepParams
#endif
[[vk::push_constant]] ConstantBuffer<PARAMS> grid;

#endif
