#version 450
#extension GL_GOOGLE_include_directive : require
// Gathers the evidence that layer/check/judge.c weighs: a group for each cell, an invocation for each sample.
#include "../layer/check/layout.h"

layout(local_size_x = CHECK_SAMPLES) in;

struct Patch {
    float contrast, nearest, farthest;
};

struct Cell {
    Patch now, before;
    float gain;
    float residuals[CHECK_HYPOTHESES];
    uint counts[CHECK_COUNTS];
};

struct Sample {
    uint colour; // with whether it seemed stuck in its alpha
    float inverse_depth;
};

layout(binding = 0) uniform sampler2DArray colour_image;
layout(binding = 1) uniform sampler2DArray depth_image;
// By eye. Each takes (u, v, 1, inverse depth) to a homogeneous (u, v, 1, inverse depth).
layout(binding = 2) uniform Hypotheses {
    mat4 hypotheses[2][CHECK_HYPOTHESES];
};
layout(binding = 3) buffer Memory {
    Patch earlier_patches[CHECK_CELLS];
    Sample earlier_samples[CHECK_CELLS][CHECK_SAMPLES];
};
layout(binding = 4) writeonly buffer Evidence {
    Cell cells[CHECK_CELLS];
};
layout(push_constant) uniform Constants {
    uint tried;
    bool has_depth;
};

// Differences of colour, of 255.
const float EQUAL = 1.5;
const float EDGE = 12;
const float UNLIKE = 24;
const float LIT = 12;
const float WORTH_A_SEARCH = 2;

const float EDGE_WIDTH = 1.0 / 200;  // of the picture
const float NEAREST = 4;             // what is nearer than 25 cm may be seen by one eye alone
const float HIDING = 1.15;           // times as near as the sample
const float OUTLINE = 1.25;          // the same, for a jump in depth
const float VIGNETTE = 1.45;         // times as bright: each eye has one at its own rim, so they differ
const float DEPTH_NOISE = 0.005;     // per metre
const uint FEWEST_COMPARED = CHECK_SAMPLES * 3 / 8;
const float NOT_COMPARED = 1000;

// A hypothesis's sum has sixteenths of a difference above its count of samples.
const uint COUNT_BITS = 7;
shared uint sums[CHECK_HYPOTHESES];
shared uint counts[CHECK_COUNTS];
shared uint contrast, nearest, farthest, brightness_here, brightness_there;
shared vec3 colours[CHECK_SAMPLES];

uint cell = gl_WorkGroupID.x;
uint index = gl_LocalInvocationID.x;

bool tries(uint what)
{
    return (tried & what) != 0;
}

float difference(vec3 a, vec3 b)
{
    return dot(abs(a - b), vec3(255.0 / 3));
}

vec3 colour_at(vec2 uv, uint eye)
{
    return textureLod(colour_image, vec3(uv, eye), 0).rgb;
}

float depth_at(vec2 uv, uint eye)
{
    vec4 four = has_depth ? textureGather(depth_image, vec3(uv, eye)) : vec4(0);
    return max(max(four.x, four.y), max(four.z, four.w));
}

// Scattered, so that no pattern of stripes fits between them. Each is a corner of four texels, which it averages.
vec2 sample_uv()
{
    uvec2 slot = uvec2(cell % CHECK_SIDE, cell / CHECK_SIDE) * CHECK_SAMPLES_SIDE +
                 uvec2(index % CHECK_SAMPLES_SIDE, index / CHECK_SAMPLES_SIDE);
    vec2 scatter = vec2(uvec2(2654435769u, 3242174889u) * (cell * CHECK_SAMPLES + index) >> 24) / 256;
    vec2 size = textureSize(colour_image, 0).xy;
    return round((slot + scatter) / (CHECK_SIDE * CHECK_SAMPLES_SIDE) * size) / size;
}

// u, v and the inverse depth. Behind the eye it is outside the picture.
vec3 moved(int hypothesis, uint eye, vec2 uv, float inverse_depth)
{
    vec4 point = hypotheses[eye][hypothesis] * vec4(uv, 1, inverse_depth);
    return point.z > 0 ? point.xyw / point.z : vec3(-1);
}

bool is_inside(vec2 uv)
{
    return uv == clamp(uv, 0, 1);
}

void count(int what, bool is_so)
{
    if (is_so)
        atomicAdd(counts[what], 1);
}

// Adds a sample's difference to a hypothesis's sum and returns it, or 0 if it leaves the picture.
float compare(int hypothesis, uint eye, uint in_eye, vec3 point, vec3 colour)
{
    vec2 uv = moved(hypothesis, eye, point.xy, point.z).xy;
    if (!is_inside(uv))
        return 0;
    float found = difference(colour, colour_at(uv, in_eye));
    atomicAdd(sums[hypothesis], uint(found * 16) << COUNT_BITS | 1);
    return found;
}

float residual(uint hypothesis)
{
    uint compared = sums[hypothesis] & ((1 << COUNT_BITS) - 1);
    return compared < FEWEST_COMPARED ? NOT_COMPARED : float(sums[hypothesis] >> COUNT_BITS) / 16 / compared;
}

// Returns whether the sample has stayed in its pixel while even the horizon has moved.
bool compare_with_earlier(uint eye, vec2 uv)
{
    Sample earlier = earlier_samples[cell][index];
    vec3 colour = unpackUnorm4x8(earlier.colour).rgb;
    vec3 point = vec3(uv, earlier.inverse_depth);
    float in_same_pixel = compare(MOTION_SAME_PIXEL, eye, eye, point, colour);
    float with_world = compare(MOTION_WITH_WORLD, eye, eye, point, colour);
    float at_infinity = compare(MOTION_AT_INFINITY, eye, eye, point, colour);
    compare(MOTION_WITH_CAMERA, eye, eye, point, colour);
    for (int hypothesis = MOTION_WRONG_TURN; hypothesis < CHECK_HYPOTHESES; hypothesis++)
        if (tries(hypothesis < MOTION_WRONG_STEP ? TRIES_WRONG_TURNS : TRIES_WRONG_STEPS))
            compare(hypothesis, eye, eye, point, colour);
    return in_same_pixel < EQUAL && min(with_world, at_infinity) > UNLIKE;
}

bool is_shared(uint eye, vec3 point)
{
    vec3 there = moved(STEREO_AT_DEPTH, eye, point.xy, point.z);
    return point.z < NEAREST && (!is_inside(there.xy) || depth_at(there.xy, 1 - eye) < HIDING * there.z + DEPTH_NOISE);
}

// Two parts of a plain wall are equal too, so a sample that is stuck has more to show than its colour.
bool is_landmark(uint eye, vec2 uv, vec3 colour, vec3 beside)
{
    vec2 mirrored = moved(STEREO_AT_INFINITY, 1 - eye, uv, 0).xy;
    return (difference(colour, beside) > UNLIKE && difference(beside, colour_at(uv + EDGE_WIDTH, 1 - eye)) < EQUAL) ||
           (is_inside(mirrored) && difference(colour, colour_at(mirrored, eye)) > UNLIKE);
}

// A plain backdrop looks stuck where smoke or glass, which are not in the depth, hide it from the other eye. But that
// eye has it again further along.
bool is_found_nearer(uint eye, vec2 uv, vec3 colour)
{
    for (int hypothesis = STEREO_SEARCHED; hypothesis < STEREO_IMPOSSIBLE; hypothesis++)
        if (difference(colour, colour_at(moved(hypothesis, eye, uv, 0).xy, 1 - eye)) < EQUAL)
            return true;
    return false;
}

void compare_brightness(uint eye, vec3 point, vec3 colour)
{
    vec2 uv = moved(STEREO_AT_DEPTH, eye, point.xy, point.z).xy;
    if (!is_inside(uv))
        return;
    float here = difference(colour, vec3(0)), there = difference(colour_at(uv, 1 - eye), vec3(0));
    atomicAdd(brightness_here, uint(16 * here));
    atomicAdd(brightness_there, uint(16 * there));
    count(COUNT_LIT, here > LIT);
    count(COUNT_BLACK, here > LIT && there < EQUAL);
}

// Then only the view's turning shows what is stuck, and in other samples each time.
bool horizon_is_in_same_pixel(uint eye, vec2 uv)
{
    return distance(moved(STEREO_AT_INFINITY, eye, uv, 0).xy, uv) < EDGE_WIDTH;
}

// Returns whether the sample seems stuck. `expected` is the colour that the other eye should have.
bool compare_with_other_eye(uint eye, vec3 point, vec3 colour, vec3 expected, vec3 beside, bool has_stayed)
{
    float found[STEREO_SEARCHED];
    for (int hypothesis = 0; hypothesis < STEREO_SEARCHED; hypothesis++)
        found[hypothesis] = compare(hypothesis, eye, 1 - eye, point, hypothesis == STEREO_SAME_PIXEL ? colour : expected);
    if (found[STEREO_SAME_PIXEL] >= EQUAL || found[STEREO_AT_DEPTH] <= UNLIKE)
        return false;
    if (found[STEREO_AT_INFINITY] <= UNLIKE)
        return has_stayed;
    return (has_stayed || is_landmark(eye, point.xy, colour, beside)) && !is_found_nearer(eye, point.xy, colour);
}

float plain_depth_at(vec2 uv)
{
    ivec2 size = textureSize(depth_image, 0).xy;
    return texelFetch(depth_image, ivec3(clamp(ivec2(uv * size), ivec2(0), size - 1), 0), 0).r;
}

float change_across(vec2 uv, vec2 reach)
{
    return difference(colour_at(uv - reach, 0), colour_at(uv + reach, 0));
}

// Counts it if the colour changes at `uv` and not beside it. Returns whether it is the other way round.
bool count_alignment(int what, vec2 uv, vec2 reach)
{
    float there = change_across(uv, reach), beside = change_across(uv + (index % 4 < 2 ? 4 : -4) * reach, reach);
    count(what, there > 2 * beside + EDGE / 2);
    return beside > 2 * there + EDGE / 2;
}

// Finds a jump in depth between this sample and the next by bisection.
void compare_with_outline(vec2 from)
{
    vec2 direction = (index + index / CHECK_SAMPLES_SIDE) % 2 == 0 ? vec2(1, 0) : vec2(0, 1);
    vec2 to = from + direction * 2 / (CHECK_SIDE * CHECK_SAMPLES_SIDE);
    vec2 depths = vec2(plain_depth_at(from), plain_depth_at(to));
    for (int i = 0; i < 6; i++) {
        // Without a projection the depth has no unit, so only ratios count.
        if (max(depths.x, depths.y) <= OUTLINE * min(depths.x, depths.y))
            return;
        vec2 middle = (from + to) / 2;
        float depth = plain_depth_at(middle);
        if (abs(depth - depths.x) > abs(depth - depths.y)) {
            to = middle;
            depths.y = depth;
        } else {
            from = middle;
            depths.x = depth;
        }
    }
    vec2 texel = 1.0 / min(textureSize(depth_image, 0).xy, textureSize(colour_image, 0).xy);
    vec2 reach = direction * max(1.5 * texel, EDGE_WIDTH / 2);
    count(COUNT_MISPLACED, count_alignment(COUNT_ALIGNED, from, reach));
    count_alignment(COUNT_TURNED_OVER, vec2(from.x, 1 - from.y), reach);
}

void main()
{
    uint eye = tries(TRIES_STEREO) ? CHECK_EYE_OF(cell) : 0;
    vec2 uv = sample_uv();
    vec3 point = vec3(uv, depth_at(uv, eye));
    vec3 colour = colours[index] = colour_at(uv, eye), beside = colour_at(uv + EDGE_WIDTH, eye);
    if (index < CHECK_HYPOTHESES)
        sums[index] = 0;
    if (index < CHECK_COUNTS)
        counts[index] = 0;
    if (index == 0) {
        contrast = nearest = brightness_here = brightness_there = 0;
        farthest = ~0u;
    }
    barrier();

    // Floats that are not negative have the order of their bits.
    atomicMax(nearest, floatBitsToUint(abs(point.z)));
    atomicMin(farthest, floatBitsToUint(abs(point.z)));
    atomicAdd(contrast, uint(16 * difference(colour, colours[(index * 21 + 35) % CHECK_SAMPLES])));
    count(COUNT_EDGES, difference(colour, beside) > EDGE);
    bool has_stayed = tries(TRIES_MOTION) && compare_with_earlier(eye, uv);
    bool is_compared = tries(TRIES_STEREO) && is_shared(eye, point);
    if (is_compared)
        compare_brightness(eye, point, colour);
    if (tries(TRIES_OUTLINES))
        compare_with_outline(uv);
    barrier();

    float gain = float(brightness_there + 1) / float(brightness_here + 1);
    vec3 expected = min(colour * clamp(gain, 1 / VIGNETTE, VIGNETTE), 1);
    bool seems_stuck = is_compared && compare_with_other_eye(eye, point, colour, expected, beside, has_stayed);
    // A HUD stays where it is, unlike the dark between beams that sweep past the face.
    bool may_have_been_stuck = !tries(TRIES_MOTION) || earlier_samples[cell][index].colour >> 24 != 0;
    count(COUNT_STUCK, seems_stuck && (may_have_been_stuck || horizon_is_in_same_pixel(eye, uv)));
    earlier_samples[cell][index] = Sample(packUnorm4x8(vec4(colour, seems_stuck)), point.z);
    barrier();

    if (is_compared && residual(STEREO_AT_DEPTH) > WORTH_A_SEARCH && residual(STEREO_AT_DEPTH) < NOT_COMPARED)
        for (int hypothesis = STEREO_SEARCHED; hypothesis < MOTION_SAME_PIXEL; hypothesis++)
            compare(hypothesis, eye, 1 - eye, point, expected);
    barrier();

    if (index < CHECK_HYPOTHESES)
        cells[cell].residuals[index] = residual(index);
    if (index < CHECK_COUNTS)
        cells[cell].counts[index] = counts[index];
    if (index == 0) {
        Patch now = Patch(float(contrast) / 16 / CHECK_SAMPLES, uintBitsToFloat(nearest), uintBitsToFloat(farthest));
        // No `?:`, of which glslang 12 makes invalid SPIR-V for a struct in a buffer.
        cells[cell].before = Patch(0, 0, 0);
        if (tries(TRIES_MOTION))
            cells[cell].before = earlier_patches[cell];
        cells[cell].now = now;
        cells[cell].gain = gain;
        earlier_patches[cell] = now;
    }
}
