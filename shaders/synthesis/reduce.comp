#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Reads a frame once, a cell for each invocation: the bounds of its nearness and, with `flag`, its part of the pyramid.
#include "synthesis.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 8, rgba16f) uniform writeonly image2DArray pyramid;

void store(int pyramid_level, ivec2 texel, vec4 value)
{
    imageStore(pyramid, ivec3(texel + ivec2(regions[pyramid_level].x, 0), gl_GlobalInvocationID.z), value);
}

void main()
{
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    int eye = int(gl_GlobalInvocationID.z);
    if (any(greaterThanEqual(cell, regions[0].zw)))
        return;

    vec4 least = vec4(1e9), greatest = vec4(0), eighth = vec4(0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 quarter_texel = cell * 2 + ivec2(i & 1, i >> 1);
        vec4 quarter = vec4(0);
        [[unroll]] for (int k = 0; k < 4; k++) {
            ivec2 texel = quarter_texel * 2 + ivec2(k & 1, k >> 1);
            vec3 at = vec3((texel * 2 + 1) / size, eye);
            vec4 nearness = to_nearness(textureGather(current_depth, at), inverse_depth.xy);
            least = min(least, nearness);
            greatest = max(greatest, nearness);
            if (flag != 0) {
                vec4 value = vec4(textureLod(current_colour, at, 0).rgb, dot(nearness, vec4(0.25)));
                store(1, texel, value);
                quarter += value / 4;
            }
        }
        if (flag != 0)
            store(2, quarter_texel, quarter);
        eighth += quarter / 4;
    }
    if (flag != 0)
        store(3, cell, eighth);
    vec2 bounds = vec2(min(min(least.x, least.y), min(least.z, least.w)),
                       max(max(greatest.x, greatest.y), max(greatest.z, greatest.w)));
    cells[cell_index(0, cell, eye)] = Cell(uvec2(CAMERA), packHalf2x16(bounds), 0);
    if (gl_GlobalInvocationID == uvec3(0))
        unmatched = 0;
}
