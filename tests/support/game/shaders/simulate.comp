#version 450
#extension GL_GOOGLE_include_directive : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 3) buffer Work { float steps[]; };

void main()
{
    steps[gl_LocalInvocationIndex] += 1.0;
}
