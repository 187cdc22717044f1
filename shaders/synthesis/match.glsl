// How well a motion explains one surface of one cell. Four invocations, a quad, share the cell's samples and take every
// branch together: the search is a long chain of trials, and this makes each of them short.

const int OWN_SAMPLES = 4, SAMPLES = 4 * OWN_SAMPLES;
const float WORST = 0.25;      // no one sample costs more, so that a few wrong ones do not decide
const float FEATURELESS = 0.3; // the support of a cell of one colour

int eye;
int lane;
int pyramid_level;
float texel;    // the level's, in pixels
vec2 middle;    // of the window, in pixels
float surface;  // the nearness of the surface that is followed
float reach;    // and how far from that its samples lie
float farthest; // in the window
vec4 samples[OWN_SAMPLES];

// A lattice over a window twice as wide as the cell, with no two points in one row or column.
vec2 sample_pixel(int own)
{
    int i = own * 4 + lane;
    return middle + (vec2(i, (i * 5 + 2) % SAMPLES) - 7.5) * (texel * 7 / SAMPLES);
}

vec4 look_up(sampler2DArray pyramid, vec2 pixel)
{
    vec2 at = clamp(pixel, vec2(texel / 2), size - texel / 2) / texel + vec2(regions[pyramid_level].x, 0);
    return textureLod(pyramid, vec3(at * pyramid_texel, eye), 0);
}

// Returns the greatest nearness among them.
float take_samples()
{
    vec2 extremes = vec2(-farthest, 0);
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++) {
        samples[i] = look_up(current_pyramid, sample_pixel(i));
        extremes = max(extremes, vec2(-samples[i].a, samples[i].a));
    }
    extremes = quad_max(extremes);
    farthest = -extremes.x;
    return extremes.y;
}

bool is_member(int own)
{
    return abs(samples[own].a - surface) <= reach;
}

float support_of_surface()
{
    vec3 first = subgroupQuadBroadcast(samples[0].rgb, 0);
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++)
        sum.xy += vec2(is_member(i), distance(samples[i].rgb, first) > 0.02);
    sum = quad_sum(sum);
    return sum.xy == vec2(SAMPLES, 0) ? FEATURELESS : sum.x / SAMPLES;
}

// A cell may hold a mere sliver of a surface, too little to follow, while the rest lies just outside.
void centre_on_surface()
{
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++)
        sum.xyz += vec3(sample_pixel(i), 1) * max(1 - abs(samples[i].a - surface) / (2 * reach), 0);
    sum = quad_sum(sum);
    if (sum.z > 0 && sum.z <= SAMPLES / 3) {
        middle = sum.xy / sum.z;
        take_samples();
    }
}

// The pixel of the previous frame, and how much further ahead the point was there.
vec3 carried_back(uint base, vec2 pixel, float nearness)
{
    vec4 moved = eyes[eye].to_previous[base] * vec4(pixel / size, 1, nearness);
    return vec3(moved.xy * size / max(moved.z, 1e-3), max(moved.z, 1e-3));
}

// What all trials share.
vec3 with_world[OWN_SAMPLES], with_camera[OWN_SAMPLES];
vec3 surface_colour;
float members;

void prepare_trials()
{
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++) {
        float nearness = is_member(i) ? samples[i].a : surface;
        with_world[i] = carried_back(WORLD, sample_pixel(i), nearness);
        with_camera[i] = carried_back(CAMERA, sample_pixel(i), nearness);
        sum += vec4(samples[i].rgb, 1) * float(is_member(i));
    }
    sum = quad_sum(sum);
    members = sum.a;
    surface_colour = sum.rgb / max(members, 1);
}

// `parts` tells how much of the surface the motion puts behind something else, and how much at a matching depth.
float cost_of(uint motion, out vec2 parts)
{
    // What was hidden or out of view gives no evidence. That excuses the world, but must not attract the search.
    float unseen = motion == WORLD ? 0.02 : 0.12, hidden = max(unseen, 0.07);
    vec2 offset = offset_of(motion), pixels[OWN_SAMPLES];
    vec4 befores[OWN_SAMPLES];
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++) {
        vec3 carried = base_of(motion) == WORLD ? with_world[i] : with_camera[i];
        pixels[i] = carried.xy + offset;
        befores[i] = look_up(previous_pyramid, pixels[i]) * vec4(1, 1, 1, carried.z);
    }

    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++) {
        vec4 now = samples[i], before = befores[i];
        float expected = is_member(i) ? now.a : surface;
        float nearer = (before.a - expected) / (max(before.a, expected) + 10 * FAR);
        float cost = min(dot(abs(before.rgb - now.rgb), vec3(0.5)) + max(abs(nearer) - 0.01, 0) * 0.5, WORST);
        bool outside = pixels[i] != clamp(pixels[i], vec2(-texel), size + texel);
        cost = outside ? unseen : nearer > 0.04 ? hidden : cost;

        // The outline must match too: it is all there is to see of a thing of one colour. But something else that is
        // as near, and of another colour, may have stood beside it.
        vec2 covered = clamp((vec2(now.a, before.a) - farthest) / max(surface - farthest, 1e-6), 0, 1);
        covered.y *= 1 - 0.8 * float(covered.y > covered.x + 0.5) *
                             smoothstep(0.2, 0.5, distance(before.rgb, surface_colour));
        float outline = WORST * max(abs(covered.x - covered.y) - 0.05, 0) * float(now.a < surface && nearer < 0.1);
        sum.xyz += is_member(i) ? vec3(cost, nearer > 0.04, abs(nearer) <= 0.04) : vec3(outline, 0, 0);
    }
    sum = quad_sum(sum);
    parts = sum.yz / max(members, 1);
    return members > 0 ? sum.x / max(members, SAMPLES / 2) : unseen;
}
