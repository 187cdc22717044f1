// Gives a hidden pixel the colour at the edge of the hidden area.
#version 450
#extension GL_EXT_multiview : require

layout(location = 0) in vec2 edge;
layout(location = 0) out vec4 target;
layout(binding = 0) uniform sampler2DArray source;
layout(push_constant) uniform Constants {
    vec2 size;
};

void main()
{
    target = texelFetch(source, ivec3(clamp((edge * 0.5 + 0.5) * size, vec2(0), size - 1), gl_ViewIndex), 0);
}
