// Makes a shader of `paint`: a fragment shader or, with STORE, a compute shader. `fade` is set only with HAS_HUD.
#include "compose.glsl"

// The value for the middle of a pixel of the target.
vec4 paint(vec2 pixel);

#ifdef STORE
layout(local_size_x = 8, local_size_y = 16) in;
layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D target;
layout(set = 1, binding = 1) readonly buffer fade_buffer {
    vec4 fade;
};

void main()
{
    vec2 pixel = gl_GlobalInvocationID.xy;
    if (all(lessThan(pixel, hud_place.zw)))
        imageStore(target, ivec2(pixel + hud_place.xy), paint(pixel + hud_place.xy + 0.5));
}
#else
layout(location = 0) flat in vec4 fade;
layout(location = 0) out vec4 target;

void main()
{
    target = paint(gl_FragCoord.xy);
}
#endif
