#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(local_size_x = 64, local_size_x_id = 0) in;
layout(constant_id = 1) const uint ROUNDS = 1;

layout(buffer_reference) buffer Floats { float values[]; };
layout(buffer_reference) buffer Table { Floats first; };

#ifdef INPUT
layout(push_constant) uniform Pushed { float gain; uint count; INPUT source; Floats target; };
#else
layout(push_constant) uniform Pushed { float gain; uint count; };
#endif

#define i gl_GlobalInvocationID.x
