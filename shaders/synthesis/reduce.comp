#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_quad : require
// Reads a frame once, for the bounds of each cell's nearness. With `flag` it makes the pyramid too, and tries the
// world's motion, which explains most cells.
#include "synthesis.glsl"
#include "quad.glsl"

// Four cells by four, with a quad for each.
layout(local_size_x = 64) in;
layout(binding = 8, rgba16f) uniform writeonly image2DArray pyramid;

// A cell fits if its cost is under this, plus a part of its contrast, which no resampled picture matches wholly.
const float FITS = 0.004, CONTRAST_LOST = 0.35;

void store(int pyramid_level, ivec2 texel, vec4 value)
{
    imageStore(pyramid, ivec3(texel + ivec2(regions[pyramid_level].x, 0), gl_WorkGroupID.z), value);
}

void main()
{
    ivec2 cell = ivec2(gl_WorkGroupID.xy * 4 + uvec2(gl_LocalInvocationIndex >> 2 & 3, gl_LocalInvocationIndex >> 4));
    int eye = int(gl_WorkGroupID.z);
    if (any(greaterThanEqual(cell, regions[0].zw)))
        return;

    ivec2 quarter_texel = cell * 2 + ivec2(quad_lane() & 1, quad_lane() >> 1);
    vec4 least = vec4(1e9), greatest = vec4(0), values[4];
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 at = vec3((quarter_texel * 4 + ivec2(i & 1, i >> 1) * 2 + 1) * pixel_uv, eye);
        vec4 nearness = to_nearness(textureGather(current_depth, at), depth_lines.xy);
        least = min(least, nearness);
        greatest = max(greatest, nearness);
        values[i] = vec4(flag != 0 ? textureLod(current_colour, at, 0).rgb : vec3(0), dot(nearness, vec4(0.25)));
    }
    vec2 bounds = abs(quad_max(vec2(-min(min(least.x, least.y), min(least.z, least.w)),
                                    max(max(greatest.x, greatest.y), max(greatest.z, greatest.w)))));
    Cell made = Cell(uvec2(WORLD), packHalf2x16(bounds), 0);
    if (flag == 0) {
        if (quad_lane() == 0)
            cells[cell_index(0, cell, eye)] = made;
        return;
    }

    vec4 quarter = (values[0] + values[1] + values[2] + values[3]) / 4, eighth = quad_sum(quarter) / 4, sum = vec4(0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 texel = quarter_texel * 2 + ivec2(i & 1, i >> 1);
        store(1, texel, values[i]);
        vec3 carried = carried_back(eye, WORLD, texel * 2 + 1, values[i].a);
        vec4 before = look_up(previous_pyramid, 1, eye, carried.xy);
        float nearer = nearer_by(before.a * carried.z, values[i].a);
        sum.xyz += vec3(colour_cost(before.rgb, values[i].rgb) + depth_cost(nearer),
                        colour_cost(eighth.rgb, values[i].rgb), 2 * values[i].a > bounds.x + bounds.y);
    }
    store(2, quarter_texel, quarter);
    if (quad_lane() == 0)
        store(3, cell, eighth);

    // The means of the cost, the contrast and the near surface's part.
    vec3 mean = quad_sum(sum).xyz / 16;
    // An invocation for each region. Until the search says otherwise, all is the world's.
    int region = quad_lane(), shift = max(region - 1, 0);
    made.support = region == 0        ? float(mean.x > FITS + CONTRAST_LOST * mean.y)
                   : is_split(bounds) ? mean.z
                   : mean.y < 0.004   ? FEATURELESS
                                      : 1;
    if (cell >> shift << shift == cell)
        cells[cell_index(region, cell >> shift, eye)] = made;
    if (gl_GlobalInvocationID == uvec3(0)) {
        unmatched = detailed = 0;
        queued = uvec2(0);
    }
}
