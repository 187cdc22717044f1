#version 450
#extension GL_GOOGLE_include_directive : require
// Carries each surface of each cell to the target's tiles, so that the warp knows where to start looking.
#include "synthesis.glsl"
#include "tiles.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

// Whether a surface of that inverse depth belongs with one that goes with the camera, in the coarsest cells around.
bool is_among_carried(ivec2 cell, int eye, float inverse_depth)
{
    bool found = false;
    int stride = max(regions[LEVELS].z / 24, 1); // for the same angle at any size
    for (int i = 0; i < 25; i++) {
        Cell other = cells[cell_index(LEVELS, cell / 4 + (ivec2(i % 5, i / 5) - 2) * stride, eye)];
        vec2 bounds = unpackHalf2x16(other.inverse_depth);
        found = found || base_of(other.motions.y) == CAMERA && inverse_depth > 0.4 * bounds.y;
    }
    return found;
}

const uint HELD = CAMERA | UNSURE;

// Leaves all such objects where they are, as `head` does, for the warp too. The world still moves.
void give_up(inout Cell source, ivec2 cell, int eye)
{
    vec2 bounds = unpackHalf2x16(source.inverse_depth);
    for (int layer = 0; layer < 2; layer++) {
        uint motion = motion_of(source, layer);
        bool doubtful = motion != WORLD || unpackHalf2x16(source.traits).y > 1;
        if (base_of(motion) == CAMERA || doubtful && is_among_carried(cell, eye, inverse_depth_of(layer, bounds)))
            source.motions = layer == 0 ? uvec2(HELD, source.motions.y) : uvec2(source.motions.x, HELD);
    }
    cells[cell_index(0, cell, eye)].motions = source.motions;
}

// There may be more tiles than cells.
void clear_other_half()
{
    uvec3 all = gl_NumWorkGroups * gl_WorkGroupSize, own = gl_GlobalInvocationID;
    uint count = 2 * tile_count.x * tile_count.y;
    for (uint i = (own.z * all.y + own.y) * all.x + own.x; i < count; i += all.x * all.y * all.z)
        tiles[count - first_tile + i] = Tile(0, 0, 0);
}

// A pixel covers at most this many across. It bounds the work for a zoomed-in eye, or a surface that the head touches.
const float MOST_STRETCH = 8;

// How a step of a pixel in the frame moves a point in the target, in its pixels.
mat2 stretch_at(mat4 to_target, vec4 moved)
{
    vec2 uv = moved.xy / moved.z, scale = target_size / moved.z;
    return mat2((to_target[0].xy - uv * to_target[0].z) * scale * pixel_uv.x,
                (to_target[1].xy - uv * to_target[1].z) * scale * pixel_uv.y);
}

void main()
{
    clear_other_half();
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    int eye = int(gl_GlobalInvocationID.z), view = min(eye, int(view_count) - 1);
    if (any(greaterThanEqual(cell, regions[0].zw)))
        return;
    Cell source = cells[cell_index(0, cell, view)];
    if (is_confused())
        give_up(source, cell, view);
    vec2 bounds = unpackHalf2x16(source.inverse_depth);
    bool split = is_split(bounds), cut = is_cut();

    for (int layer = 0; layer <= int(split); layer++) {
        // With no previous frame the two bases are one, and the world's is the quicker to warp.
        uint motion = cut ? paired * CAMERA : motion_of(source, layer);
        float inverse_depth = inverse_depth_of(layer, bounds);
        mat4 to_target = eyes[eye].to_target[base_of(motion)];
        vec4 moved = to_target * vec4((cell + 0.5) * CELL * pixel_uv, 1, inverse_depth);
        if (moved.z < 0.1)
            continue;
        mat2 stretch = stretch_at(to_target, moved);
        vec2 way = stretch * (back * offset_of(motion)), pixel = moved.xy / moved.z * target_size + way;
        // An object that moves by itself also covers the way that it has left behind: see `solve`.
        vec2 trail = pixel - clamp(way, -3 * CELL, 3 * CELL);
        // What lies behind an outline goes on under the near object, where a hole may open. And an object that moves
        // covers any cell of its own that was taken for scenery.
        vec2 half_cell = CELL / 2 * min(abs(stretch[0]) + abs(stretch[1]), MOST_STRETCH);
        vec2 radius = half_cell + (split && layer == 0 || motion != WORLD ? CELL : 1);
        ivec2 first = ivec2(max(floor((min(pixel, trail) - radius) / CELL), 0));
        ivec2 last = ivec2(min(floor((max(pixel, trail) + radius) / CELL), tile_count - 1));

        float octave = log2(inverse_depth / moved.z + FAR) + (motion > CAMERA ? 0.05 : 0);
        uint rank = uint(clamp((octave - KEY_LEAST) / KEY_OCTAVES, 0, 1) * KEY_STEPS);
        uint name = uint(cell.y * regions[0].z + cell.x) << 1 | layer;
        for (int y = first.y; y <= last.y; y++) {
            int row = tile_index(ivec2(0, y), eye);
            for (int tile = row + first.x; tile <= row + last.x; tile++) {
                atomicMax(tiles[tile].nearest, (1 + rank) << KEY_SHIFT | name);
                atomicMax(tiles[tile].farthest, (1 + KEY_STEPS - rank) << KEY_SHIFT | name);
                if (motion != WORLD)
                    tiles[tile].astir = 1;
            }
        }
    }
}
