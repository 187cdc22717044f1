// How well a motion explains one surface of one cell. Four invocations, a quad, share the cell's samples and take every
// branch together.

const int OWN_SAMPLES = 4, SAMPLES = 4 * OWN_SAMPLES;
const float WORST = 0.25; // no one sample costs more, so that a few wrong ones do not decide

int eye;
int lane;
int pyramid_level;
float texel;    // the level's, in pixels
vec2 middle;    // of the window, in pixels
float surface;  // the inverse depth of the surface that is followed
float reach;    // and how far from that its samples lie
float farthest; // in the window
vec2 samples[OWN_SAMPLES];

// A lattice over a window twice as wide as the cell, with no two points in one row or column.
vec2 sample_pixel(int own)
{
    int i = own * 4 + lane;
    return middle + (vec2(i, (i * 5 + 2) % SAMPLES) - 7.5) * (texel * 7 / SAMPLES);
}

void take_samples()
{
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++) {
        samples[i] = look_up(current_pyramid, pyramid_level, eye, sample_pixel(i));
        farthest = min(farthest, samples[i].y);
    }
    farthest = -quad_max(vec2(-farthest)).x;
}

bool is_member(int own)
{
    return abs(samples[own].y - surface) <= reach;
}

// A cell may hold a mere sliver of a surface, too little to follow, while the rest lies just outside.
void centre_on_surface()
{
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++)
        sum.xyz += vec3(sample_pixel(i), 1) * max(1 - abs(samples[i].y - surface) / (2 * reach), 0);
    sum = quad_sum(sum);
    if (sum.z > 0 && sum.z <= SAMPLES / 3) {
        middle = sum.xy / sum.z;
        take_samples();
    }
}

// What all trials share.
float surface_grey;
float members;
float contrast; // the mean cost of taking them all for that grey

void prepare_trials()
{
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++)
        sum += vec4(samples[i].x, 1, 0, 0) * float(is_member(i));
    sum = quad_sum(sum);
    members = sum.y;
    surface_grey = sum.x / max(members, 1);
    contrast = 0;
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++)
        contrast += is_member(i) ? grey_cost(samples[i].x, surface_grey) : 0;
    contrast = quad_sum(vec4(contrast)).x / max(members, 1);
}

// What the trials of one base share.
vec3 carried[OWN_SAMPLES];

void carry_samples(uint base)
{
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++)
        carried[i] = carried_back(eye, base, sample_pixel(i), is_member(i) ? samples[i].y : surface);
}

// The outline must match too: it is all there is to see of an object of one colour. But something else that is as near,
// and of another colour, may have stood beside it.
float outline_cost(vec2 now, vec2 before)
{
    vec2 covered = clamp((vec2(now.y, before.y) - farthest) / max(surface - farthest, 1e-6), 0, 1);
    if (covered.y > covered.x + 0.2)
        covered.y *= 1 - 0.8 * smoothstep(0.08, 0.2, distance(before.x, surface_grey));
    return WORST * max(abs(covered.x - covered.y) - 0.05, 0);
}

// `parts` tells how much of the surface the motion puts behind something else, and how much at a matching depth.
float cost_of(uint motion, out vec2 parts)
{
    // What was hidden or out of view gives no evidence. That excuses the world, but must not attract the search.
    float unseen = motion == WORLD ? 0.02 : 0.12, hidden = max(unseen, 0.07);
    vec2 offset = offset_of(motion);
    vec2 befores[OWN_SAMPLES];
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++) {
        befores[i] = look_up(previous_pyramid, pyramid_level, eye, carried[i].xy + offset);
        befores[i].y *= carried[i].z;
    }

    [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++) {
        float nearer = nearer_by(befores[i].y, samples[i].y);
        float cost = min(grey_cost(befores[i].x, samples[i].x) + depth_cost(nearer), WORST);
        bool outside = any(greaterThan(abs(carried[i].xy + offset - size / 2), size / 2 + texel));
        cost = outside ? unseen : nearer > 0.04 ? hidden : cost;
        sum.xyz += is_member(i) ? vec3(cost, nearer > 0.04, abs(nearer) <= 0.04) : vec3(0);
    }
    if (farthest < surface - reach) {
        [[unroll]] for (int i = 0; i < OWN_SAMPLES; i++)
            if (samples[i].y < surface - reach && nearer_by(befores[i].y, surface) < 0.1)
                sum.x += outline_cost(samples[i], befores[i]);
    }
    sum = quad_sum(sum);
    parts = sum.yz / max(members, 1);
    return members > 0 ? sum.x / max(members, SAMPLES / 2) : unseen;
}
