#version 450

layout(push_constant) uniform Constants {
    mat4 transform;
    vec4 colour;
};
layout(location = 0) out vec4 shade;

void main()
{
    shade = colour;
    ivec3 corner = ivec3(gl_VertexIndex) >> ivec3(0, 1, 2) & 1;
    gl_Position = transform * vec4(vec2(corner) * 2 - 1, corner.z, 1);
}
