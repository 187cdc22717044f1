// What is remembered of the frames of one view, at half their size and as the newest one's camera sees it.

// The surface that the frame shows, and the one behind it as an earlier frame showed it.
const int SHOWN = 0, HIDDEN = 1;

struct Sighting {
    uint colour; // alpha is how far it is trusted: it fades with age, and is 0 where nothing is known
    float inverse_depth;
};
// It has two halves, for this frame and the one before.
layout(set = SET, binding = 10) CELLS_ACCESS buffer memory_buffer {
    float typical_depth; // see typical_depth.comp
    Sighting sightings[];
};

// As the game sent it: see prepare_depth.comp.
layout(set = SET, binding = 11) uniform sampler2DArray game_depth;

ivec2 memory_size()
{
    return (ivec2(size) + 1) / 2;
}

int sighting_index(int which_half, int surface, ivec2 texel)
{
    ivec2 count = memory_size();
    texel = clamp(texel, ivec2(0), count - 1);
    return ((which_half * 2 + surface) * count.y + texel.y) * count.x + texel.x;
}

float remembered_depth(int which_half, int surface, vec2 uv)
{
    return sightings[sighting_index(which_half, surface, ivec2(uv * size / 2))].inverse_depth;
}

// Whether two inverse depths can be of neighbouring texels of one surface, even of ground towards the horizon.
bool is_same_surface(float a, float b)
{
    return abs(a - b) < 0.08 * max(a, b) + 2 * FAR;
}

// The colour and trust of a surface, filtered from only those texels that are of it.
vec4 recall(int which_half, int surface, vec2 uv, float inverse_depth)
{
    vec2 at = uv * size / 2 - 0.5, part = fract(at);
    vec4 sum = vec4(0);
    float total = 0;
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        Sighting seen = sightings[sighting_index(which_half, surface, ivec2(floor(at)) + corner)];
        vec2 weights = mix(1 - part, part, corner);
        float weight = is_same_surface(seen.inverse_depth, inverse_depth) ? weights.x * weights.y : 0;
        sum += weight * unpackUnorm4x8(seen.colour);
        total += weight;
    }
    return total > 0.01 ? sum / total : vec4(0);
}
