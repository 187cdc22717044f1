// What the synthesis passes share. docs/synthesis.md has the method.
//
// A point of an image is (u, v, 1, inverse_depth), where inverse depth is 1 / metres ahead and 0 for the sky. In that
// form one matrix takes it to any other image of the same point: to (u * w, v * w, w, inverse_depth).

// The warp has the composer's sets before its own, and writes no buffer.
#ifndef SET
#define SET 0
#endif
#ifndef CELLS_ACCESS
#define CELLS_ACCESS
#endif

// A surface moves with the world or with the camera, plus an offset in the image that the search finds.
const uint WORLD = 0, CAMERA = 1;

// These mirror layer/gpu/synthesis_parameters.h.
const int CELL = 8, LEVELS = 3, TIERS = 4;
struct Eye {
    mat4 to_previous[2];   // from the current frame
    mat4 to_target[2];     // from the current frame
    mat4 from_target[2];   // to the current frame
    mat4 other_eye[2];     // from the target to the current frame's other eye
    mat4 previous_of_target; // from the target to the previous frame, for what moves with the world
};
layout(set = SET, binding = 0) uniform parameters {
    Eye eyes[2];
    mat4 to_remembered, from_remembered; // between the current frame and the last that memory.glsl holds
    ivec4 regions[LEVELS + 1]; // of each level: x of its part of a pyramid, first cell, cells across and down
    vec2 size;                 // of a frame, in pixels
    vec2 pixel_uv;             // and a pixel, in its texture coordinates
    vec2 pyramid_texel;        // the same for a pyramid
    vec2 target_size;          // the tiles cover this many pixels
    vec2 footprint;            // of one of those in the frame, in its pixels, straight ahead
    ivec2 tile_count;
    float back;                // how far the target lies back from the current frame (0) towards the previous (1)
    uint view_count; // the frame's layers
    uint paired;    // the previous frame and the motion since are there
    int first_tile; // of the half that is in use
    int turn;       // which of the two counts are the current frame's
    uint most_queued;
    float most_inverse_depth; // 0 without depth
    uint depth_is_relative;
    uint remembers;  // the frame carries on from the one that was remembered last
    int memory_half; // the current frame's
};

layout(set = SET, binding = 1) uniform sampler2DArray current_colour;
layout(set = SET, binding = 2) uniform sampler2DArray current_depth;
layout(set = SET, binding = 3) uniform sampler2DArray previous_colour;
// Grey and inverse depth at a half, a quarter and an eighth of the size, side by side.
layout(set = SET, binding = 4) uniform sampler2DArray current_pyramid;
layout(set = SET, binding = 5) uniform sampler2DArray previous_pyramid;

// A cell has a far and a near surface, so that motion follows outlines to the pixel. Region 0 has the final cells, and
// the others are the search's.
struct Cell {
    uvec2 motions; // far, near
    uint inverse_depth; // two halves: least, greatest
    uint traits;   // two halves: the part that the near surface fills, and the world's misfit: it fits up to 1
};
const float FEATURELESS = 0.25; // the part for a cell of one colour

// The reduce fills one of these, and clears the other for the next frame.
struct Counts {
    uint unmatched;       // cells of the current frame that the previous one does not explain, in sixteenths
    uint detailed;        // cells that are not of one colour, which would match anything
    uint torn;            // the same for those that go with the camera, but far apart from their neighbours
    uvec4 queued[LEVELS]; // see queue.glsl
};
layout(set = SET, binding = 6) CELLS_ACCESS buffer cell_buffer {
    Counts counts[2];
    Cell cells[];
};

// A motion is its offset towards the previous frame, in pixels, as two halves, whose lowest bits hold the base and
// whether it is only a fallback.
const uint UNSURE = 0x10000;
uint pack_motion(uint base, vec2 offset)
{
    return packHalf2x16(offset) & ~(UNSURE | 1) | base;
}

vec2 offset_of(uint motion)
{
    return unpackHalf2x16(motion & ~(UNSURE | 1));
}

uint base_of(uint motion)
{
    return motion & 1;
}

int cell_index(int region, ivec2 cell, int eye)
{
    ivec2 count = regions[region].zw;
    cell = clamp(cell, ivec2(0), count - 1);
    return regions[region].y + (eye * count.y + cell.y) * count.x + cell.x;
}

// Inverse depth differs by less than this between objects that are all as good as infinitely far.
const float FAR = 0.002;

bool is_split(vec2 bounds)
{
    return bounds.y - bounds.x > 0.03 * bounds.y + FAR;
}

// Of a cell's far surface (0) or its near one (1).
float inverse_depth_of(int layer, vec2 bounds)
{
    return !is_split(bounds) ? (bounds.x + bounds.y) / 2 : layer == 0 ? bounds.x : bounds.y;
}

// An index would move the cell out of the registers.
uint motion_of(Cell cell, int layer)
{
    return layer == 0 ? cell.motions.x : cell.motions.y;
}

bool is_near(float inverse_depth, vec2 bounds)
{
    return 2 * inverse_depth > bounds.x + bounds.y;
}

vec2 extremes(vec4 four)
{
    return vec2(min(min(four.x, four.y), min(four.z, four.w)), max(max(four.x, four.y), max(four.z, four.w)));
}

// The points of an image that a matrix from another puts on that one's `uv`: xy + zw * their inverse depth.
vec4 ray_through(mat4 from_other, vec2 uv)
{
    vec3 ray = (from_other * vec4(uv, 1, 0)).xyz, shift = from_other[3].xyz;
    vec2 far = ray.xy / ray.z;
    return ray.z > 0.01 ? vec4(far, shift.xy - far * shift.z) : vec4(-1, -1, 0, 0);
}

vec2 along(vec4 ray, float inverse_depth)
{
    return ray.xy + ray.zw * inverse_depth;
}

bool inside(vec2 uv)
{
    return all(lessThanEqual(abs(uv - 0.5), 0.5 + 0.5 * pixel_uv));
}

bool within(vec2 from, vec2 to, float pixels)
{
    vec2 way = (to - from) * size;
    return dot(way, way) < pixels * pixels;
}

// The pixel of the previous frame, and how much further ahead the point was there.
vec3 carried_back(int eye, uint base, vec2 pixel, float inverse_depth)
{
    vec4 moved = eyes[eye].to_previous[base] * vec4(pixel * pixel_uv, 1, inverse_depth);
    return vec3(moved.xy * size / max(moved.z, 1e-3), max(moved.z, 1e-3));
}

// Grey and inverse depth.
vec2 look_up(sampler2DArray pyramid, int pyramid_level, int eye, vec2 pixel)
{
    float texel = float(1 << pyramid_level);
    vec2 at = clamp(pixel, vec2(texel / 2), size - texel / 2) / texel + vec2(regions[pyramid_level].x, 0);
    return textureLod(pyramid, vec3(at * pyramid_texel, eye), 0).xy;
}

// By what part the first is nearer than the second.
float nearer_by(float inverse_depth, float other)
{
    return (inverse_depth - other) / (max(inverse_depth, other) + 10 * FAR);
}

float grey_cost(float a, float b)
{
    return 1.75 * abs(a - b);
}

float depth_cost(float nearer)
{
    return max(abs(nearer) - 0.01, 0) * 0.5;
}

// With so many, a large object that goes with the camera has not been followed, and would come apart. They lie
// along cracks, which a finer image has no more of.
bool is_confused()
{
    return paired != 0 && counts[turn].torn / 16.0 > min(0.025 * regions[0].z * regions[0].w, 220) * view_count;
}

// With this much unexplained, the frames are of different scenes.
bool is_cut()
{
    float cell_count = regions[0].z * regions[0].w * view_count;
    return paired == 0 || counts[turn].unmatched / 16.0 > 0.3 * counts[turn].detailed + 0.02 * cell_count;
}
