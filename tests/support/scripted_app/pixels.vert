#version 450

layout(push_constant) uniform Constants {
    mat4 transform;
};
layout(binding = 0) uniform texture2D image;
layout(binding = 2) uniform sampler second;
layout(location = 0) out float height;

void main()
{
    /* In pixels this is the first texel, and otherwise one in the midst. */
    height = textureLod(sampler2D(image, second), vec2(0.7), 0).r;
    ivec3 corner = ivec3(gl_VertexIndex) >> ivec3(0, 1, 2) & 1;
    gl_Position = transform * vec4(vec2(corner) * 2 - 1, corner.z, 1);
}
