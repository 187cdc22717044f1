// Reads a game's depth buffer: all of it into an image, as 1 / metres, or with GRID a few points into a buffer, as
// stored.
#version 450

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform Constants {
    vec4 line; // where the points lie, from xy to zw; all zero for a grid
    vec4 square; // and where those after ON_LINE do
    vec2 depth_to_inverse;
    ivec2 size;
    int upside_down;
    float mask; // the depth of what the lenses hide, or -1
    ivec2 offset;
    vec2 weapon_slice; // stored values between these are a weapon's, squeezed
    uint has_weapon; // it was drawn after a clear
};

#ifdef MULTISAMPLED
layout(binding = 0) uniform sampler2DMSArray source;
layout(binding = 3) uniform sampler2DMSArray weapon;
#else
layout(binding = 0) uniform sampler2DArray source;
layout(binding = 3) uniform sampler2DArray weapon;
#endif

#ifdef GRID
layout(binding = 2) writeonly buffer Samples {
    float samples[];
};
#else
layout(binding = 1, r16f) writeonly uniform image2DArray target;
#endif

const int ON_LINE = 192, SQUARE_SIDE = 8;
const int BLOCK_SIDE = 2; // an invocation copies several texels, as a GPU starts groups only so fast
const float NEAREST = 1000; // a half float ends at 65504

// Of a multisampled buffer this is sample 0: an average would be the depth of nothing.
float depth_at(ivec3 at)
{
    at.xy = offset + ivec2(at.x, upside_down != 0 ? size.y - 1 - at.y : at.y);
    float depth = texelFetch(source, at, 0).r;
    if (depth > weapon_slice.x && depth < weapon_slice.y)
        depth = (depth - weapon_slice.x) / (weapon_slice.y - weapon_slice.x);
    if (has_weapon != 0) {
        float over = texelFetch(weapon, at, 0).r;
        depth = depth_to_inverse.x > 0 ? max(depth, over) : min(depth, over);
    }
    // At the near plane, the least move of the head would sweep it across the view.
    return depth == mask ? 1 - mask : depth;
}

float nearest_in_cell(ivec2 cell, ivec2 grid)
{
    const int side = 6;
    float nearer = depth_to_inverse.x > 0 ? 1 : -1;
    float nearest = -1;
    for (int i = 0; i < side * side; i++) {
        ivec2 point = (2 * (side * cell + ivec2(i % side, i / side)) + 1) * size / (2 * side * grid);
        nearest = max(nearest, nearer * depth_at(ivec3(point, 0)));
    }
    return nearer * nearest;
}

void main()
{
    ivec3 at = ivec3(gl_GlobalInvocationID);
#ifdef GRID
    ivec2 grid = ivec2(gl_NumWorkGroups.xy * gl_WorkGroupSize.xy);
    int index = at.y * grid.x + at.x;
    vec2 cell = vec2(index % SQUARE_SIDE, (index - ON_LINE) / SQUARE_SIDE) / (SQUARE_SIDE - 1);
    vec2 uv = index < ON_LINE ? mix(line.xy, line.zw, float(index) / (ON_LINE - 1)) : mix(square.xy, square.zw, cell);
    samples[index] = line == vec4(0) ? nearest_in_cell(at.xy, grid)
                                     : depth_at(ivec3(clamp(ivec2(uv * size), ivec2(0), size - 1), 0));
#else
    ivec2 group = ivec2(gl_WorkGroupSize.xy);
    at.xy += ivec2(gl_WorkGroupID.xy) * group * (BLOCK_SIDE - 1);
    for (int i = 0; i < BLOCK_SIDE * BLOCK_SIDE; i++) {
        ivec3 texel = at + ivec3(ivec2(i % BLOCK_SIDE, i / BLOCK_SIDE) * group, 0);
        float stored = depth_at(ivec3(min(texel.xy, size - 1), texel.z));
        float inverse_depth = depth_to_inverse.x * stored + depth_to_inverse.y;
        if (all(lessThan(texel.xy, size)))
            imageStore(target, texel, vec4(clamp(inverse_depth, 0, NEAREST)));
    }
#endif
}
