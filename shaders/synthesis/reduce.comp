#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_quad : require
// Reads a frame once, for the bounds of each cell's nearness and, with `flag`, for the pyramid.
#include "synthesis.glsl"
#include "quad.glsl"

layout(local_size_x = 4 * GROUP_CELLS * GROUP_CELLS) in;
layout(binding = 8, rgba16f) uniform writeonly image2DArray pyramid;

void store(int pyramid_level, ivec2 texel, vec4 value)
{
    imageStore(pyramid, ivec3(texel + ivec2(regions[pyramid_level].x, 0), gl_WorkGroupID.z), value);
}

void main()
{
    ivec2 cell = quad_cell();
    int eye = int(gl_WorkGroupID.z);
    if (any(greaterThanEqual(cell, regions[0].zw)))
        return;

    ivec2 quarter_texel = cell * 2 + ivec2(quad_lane() & 1, quad_lane() >> 1);
    vec4 least = vec4(1e9), greatest = vec4(0), values[4];
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 at = vec3((quarter_texel * 4 + ivec2(i & 1, i >> 1) * 2 + 1) / size, eye);
        vec4 nearness = to_nearness(textureGather(current_depth, at), depth_lines.xy);
        least = min(least, nearness);
        greatest = max(greatest, nearness);
        values[i] = vec4(flag != 0 ? textureLod(current_colour, at, 0).rgb : vec3(0), dot(nearness, vec4(0.25)));
    }
    vec4 quarter = (values[0] + values[1] + values[2] + values[3]) / 4, eighth = quad_sum(quarter) / 4;
    vec2 bounds = quad_max(vec2(-min(min(least.x, least.y), min(least.z, least.w)),
                                max(max(greatest.x, greatest.y), max(greatest.z, greatest.w))));
    if (flag != 0) {
        [[unroll]] for (int i = 0; i < 4; i++)
            store(1, quarter_texel * 2 + ivec2(i & 1, i >> 1), values[i]);
        store(2, quarter_texel, quarter);
        if (quad_lane() == 0)
            store(3, cell, eighth);
    }
    if (quad_lane() == 0)
        cells[cell_index(0, cell, eye)] = Cell(uvec2(CAMERA), packHalf2x16(abs(bounds)), 0);
    if (gl_GlobalInvocationID == uvec3(0)) {
        unmatched = detailed = 0;
        queued = uvec4(0);
    }
}
