#version 450
layout(set = 0, binding = 0, rgba8) uniform writeonly image2D target;

void main()
{
    imageStore(target, ivec2(gl_GlobalInvocationID.xy), vec4(1));
}
