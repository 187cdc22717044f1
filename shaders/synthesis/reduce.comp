#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_quad : require
// Reads a frame once, for the bounds of each cell's inverse depth. With `for_search` it makes the pyramid too, tries
// the world's motion, which explains most cells, and queues the rest.
#include "synthesis.glsl"
#include "quad.glsl"
#include "queue.glsl"

// One cell of the coarsest level, which is four cells by four, with a quad for each.
layout(local_size_x = 64) in;
layout(binding = 7, rg16f) uniform writeonly image2DArray pyramid;
layout(push_constant) uniform constants {
    bool for_search;
};

// A cell's misfit is its cost over this plus a part of its contrast, which no resampled image matches wholly.
const float FITS = 0.008, CONTRAST_LOST = 0.45;
const float NOT_FEATURELESS = 1.0 / 64; // added to a count of sixteenths

struct Summary {
    vec2 bounds;
    float support, misfit;
};
shared Summary summaries[16];

// A vivid colour counts as lighter, which tells it from a dull one of its brightness.
float grey_of(vec3 colour)
{
    vec2 ends = extremes(colour.rgbb);
    return dot(colour, vec3(0.4, 0.45, 0.15)) + 0.3 * (ends.y - ends.x);
}

void store(int pyramid_level, ivec2 texel, vec2 value)
{
    imageStore(pyramid, ivec3(texel + ivec2(regions[pyramid_level].x, 0), gl_WorkGroupID.z), value.xyxy);
}

// Until the search says otherwise, all is the world's.
void store_cell(int region, ivec2 cell, Summary summary)
{
    if (all(lessThan(cell, regions[region].zw)))
        cells[cell_index(region, cell, int(gl_WorkGroupID.z))] =
            Cell(uvec2(WORLD), packHalf2x16(summary.bounds), packHalf2x16(vec2(summary.support, summary.misfit)));
}

// Of the four that a quad holds.
Summary merged(Summary own)
{
    vec2 bounds = abs(quad_max(own.bounds * vec2(-1, 1)));
    vec2 most = quad_max(vec2(own.support != FEATURELESS, own.misfit));
    return Summary(bounds, is_split(bounds) ? 0.5 : most.x > 0 ? 1 : FEATURELESS, most.y);
}

// `index` counts the workgroup's cells, the four of each larger cell together.
ivec2 cell_at(uint index)
{
    return ivec2(gl_WorkGroupID.xy * 4 + uvec2(index & 1 | index >> 1 & 2, index >> 1 & 1 | index >> 2 & 2));
}

// One quad's work, with an invocation for each cell of level 2.
void summarise()
{
    Summary own = summaries[quad_lane() * 4];
    float detailed = 0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        Summary part = summaries[quad_lane() * 4 + i];
        detailed += float(part.support != FEATURELESS);
        own.bounds = vec2(min(own.bounds.x, part.bounds.x), max(own.bounds.y, part.bounds.y));
        own.misfit = max(own.misfit, part.misfit);
    }
    own.support = is_split(own.bounds) ? 0.5 : detailed > 0 ? 1 : FEATURELESS;
    store_cell(2, cell_at(quad_lane() * 4) / 2, own);

    Summary whole = merged(own);
    detailed = quad_sum(vec4(detailed)).x;
    if (whole.misfit > 1 && quad_lane() <= int(is_split(whole.bounds)))
        enqueue(LEVELS, Surface(ivec2(gl_WorkGroupID.xy), quad_lane(), int(gl_WorkGroupID.z)), true);
    if (quad_lane() == 0) {
        store_cell(3, ivec2(gl_WorkGroupID.xy), whole);
        if (detailed > 0)
            atomicAdd(counts[turn].detailed, uint(detailed));
    }
}

// The invocation's texel of level 1 in a quarter of the cell. Stores are quick where a quad's lie together.
ivec2 half_texel(ivec2 cell, int quarter)
{
    return cell * 4 + ivec2(quarter & 1, quarter >> 1) * 2 + ivec2(quad_lane() & 1, quad_lane() >> 1);
}

void main()
{
    int eye = int(gl_WorkGroupID.z);
    ivec2 cell = min(cell_at(gl_LocalInvocationIndex >> 2), regions[0].zw - 1);
    ivec2 own_corner = ivec2(quad_lane() & 1, quad_lane() >> 1);
    vec4 least = vec4(1e9), greatest = vec4(0);
    vec2 values[4];
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 at = vec3((half_texel(cell, i) * 2 + 1) * pixel_uv, eye);
        vec4 inverse_depth = min(textureGather(current_depth, at), most_inverse_depth);
        least = min(least, inverse_depth);
        greatest = max(greatest, inverse_depth);
        values[i] = vec2(for_search ? grey_of(textureLod(current_colour, at, 0).rgb) : 0,
                         dot(inverse_depth, vec4(0.25)));
    }
    vec2 bounds = abs(quad_max(vec2(-extremes(least).x, extremes(greatest).y)));
    if (!for_search) {
        if (quad_lane() == 0)
            store_cell(0, cell, Summary(bounds, 0, 0));
        return;
    }

    vec4 upper = quad_sum(vec4(values[0], values[1])) / 4, lower = quad_sum(vec4(values[2], values[3])) / 4;
    vec4 row = own_corner.y == 0 ? upper : lower;
    vec2 quarter = own_corner.x == 0 ? row.xy : row.zw, eighth = (upper.xy + upper.zw + lower.xy + lower.zw) / 4;
    vec3 sum = vec3(0); // of the cost, the contrast and the near surface's part
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 texel = half_texel(cell, i);
        store(1, texel, values[i]);
        vec3 carried = carried_back(eye, WORLD, texel * 2 + 1, values[i].y);
        vec2 before = look_up(previous_pyramid, 1, eye, carried.xy);
        sum += vec3(grey_cost(before.x, values[i].x) + depth_cost(nearer_by(before.y * carried.z, values[i].y)),
                    grey_cost(eighth.x, values[i].x), is_near(values[i].y, bounds));
    }
    store(2, cell * 2 + own_corner, quarter);

    vec3 mean = quad_sum(sum.xyzz).xyz / 16;
    Summary own = Summary(bounds, is_split(bounds) ? mean.z + NOT_FEATURELESS : mean.y < 0.004 ? FEATURELESS : 1,
                          mean.x / (FITS + CONTRAST_LOST * mean.y));
    if (quad_lane() < 2)
        store_cell(quad_lane(), cell, own);
    if (quad_lane() == 0) {
        store(3, cell, eighth);
        summaries[gl_LocalInvocationIndex >> 2] = own;
    }
    barrier();
    if (gl_LocalInvocationIndex < 4)
        summarise();
    if (gl_GlobalInvocationID == uvec3(0))
        counts[1 - turn] = Counts(0, 0, 0, uvec4[](uvec4(0), uvec4(0), uvec4(0)));
}
