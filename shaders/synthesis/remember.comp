#version 450
#extension GL_GOOGLE_include_directive : require
// Carries the memory on to a new frame of one view. What that frame has just covered becomes the hidden surface, and
// what was hidden already stays so.
#include "synthesis.glsl"
#include "memory.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

const int STEPS = 3;
// Light changes and objects leave, so a hidden surface is forgotten after 255 frames.
const float AGEING = 1.0 / 255;

// Looks in the last frame's memory for a point that now lies behind the texel's own surface.
bool find_behind(int surface, vec4 ray, float own, out Sighting found)
{
    float inverse_depth = 0;
    for (int step = 0; step < STEPS; step++) {
        vec2 uv = along(ray, inverse_depth);
        inverse_depth = remembered_depth(1 - memory_half, surface, uv);
        if (!within(uv, along(ray, inverse_depth), 2))
            continue;
        uv = along(ray, inverse_depth);
        float now = inverse_depth / (from_remembered * vec4(uv, 1, inverse_depth)).z;
        // What goes with the camera, as a gun does, would leave copies of itself behind when the player backs away.
        bool is_itself = is_same_surface(now, own) || is_same_surface(inverse_depth, own);
        if (!inside(uv) || now < 0 || now > own || is_itself)
            return false;
        vec4 colour = recall(1 - memory_half, surface, uv, inverse_depth);
        found = Sighting(packUnorm4x8(colour - vec4(0, 0, 0, AGEING)), now);
        return colour.a > 2 * AGEING;
    }
    return false;
}

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, memory_size())))
        return;
    vec3 at = vec3((texel * 2 + 1) * pixel_uv, 0);
    // The nearest, so that a texel on an outline is never taken for the background.
    float own = extremes(textureGather(current_depth, at)).y;
    Sighting shown = Sighting(packUnorm4x8(vec4(textureLod(current_colour, at, 0).rgb, 1)), own), hidden;
    vec4 ray = ray_through(to_remembered, at.xy);
    bool is_known = remembers != 0 && (find_behind(SHOWN, ray, own, hidden) || find_behind(HIDDEN, ray, own, hidden));
    sightings[sighting_index(memory_half, SHOWN, texel)] = shown;
    // A hidden surface goes on in the shown one beyond the outline, so that filtering does not wear it away there.
    sightings[sighting_index(memory_half, HIDDEN, texel)] = is_known ? hidden : shown;
}
