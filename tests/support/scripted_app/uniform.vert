#version 450

layout(binding = 0) uniform Constants {
    mat4 transform;
    vec4 colour;
};
layout(location = 0) out vec4 shade;

void main()
{
    shade = colour;
    gl_Position = transform * vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1) * 2 - 1, gl_VertexIndex >> 2, 1);
}
