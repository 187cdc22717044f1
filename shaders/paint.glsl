// Makes a shader of `paint`: a fragment shader or, with STORE, a compute shader. `fade` is set only with HAS_HUD.
#include "compose.glsl"

// The value for the middle of a pixel of the target.
vec4 paint(vec2 pixel);

#ifdef STORE
layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D target;
layout(set = 1, binding = 1) readonly buffer fade_buffer {
    vec4 fade;
};

shared uvec2 painted[16][17]; // the odd width spreads a column over the memory's banks

// Each invocation paints two pixels by two, so that `paint` may keep what it found for the one before. But stores are
// quick only where neighbouring invocations write neighbouring pixels.
void main()
{
    uvec2 corner = gl_WorkGroupID.xy * 16;
    for (int i = 0; i < 4; i++) {
        uvec2 at = 2 * gl_LocalInvocationID.xy + uvec2(i & 1, i >> 1);
        vec4 value = paint(corner + at + hud_placement.xy + 0.5);
        painted[at.y][at.x] = uvec2(packHalf2x16(value.rg), packHalf2x16(value.ba));
    }
    barrier();
    for (int i = 0; i < 4; i++) {
        uvec2 at = gl_LocalInvocationID.xy + 8 * uvec2(i & 1, i >> 1), value = painted[at.y][at.x];
        vec2 pixel = corner + at;
        if (all(lessThan(pixel, hud_placement.zw)))
            imageStore(target, ivec2(pixel + hud_placement.xy), vec4(unpackHalf2x16(value.x), unpackHalf2x16(value.y)));
    }
}
#else
layout(location = 0) flat in vec4 fade;
layout(location = 0) out vec4 target;

void main()
{
    target = paint(gl_FragCoord.xy);
}
#endif
