// One shader for any state of a fixed-function pipeline: a buffer says which of its stages sample, and how.
#version 450

layout(set = 0, binding = 0) uniform State {
    layout(offset = 416) uint one;
    uint zero, mode, bits;
} state;
layout(set = 1, binding = 0) uniform texture2D planes[4];
layout(set = 1, binding = 0) uniform textureCube cubes[4];
layout(set = 1, binding = 1) uniform sampler filtering;

layout(location = 0) in vec3 uv;
layout(location = 0) out vec4 color;

vec4 stage(int i)
{
    vec4 texel = vec4(1.0);
    switch (bitfieldExtract(state.mode, 2 * i, 2)) {
    case 1u:
        texel = texture(samplerCube(cubes[i], filtering), uv);
#ifndef FALLING
        break;
#endif
    case 2u:
        if (uv.z > 0.0)
            texel *= texture(sampler2D(planes[i], filtering), uv.xy);
        break;
    }
    return texel;
}

void main()
{
    color = stage(0) * stage(1) * stage(2);
}
