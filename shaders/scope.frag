#version 450
#extension GL_GOOGLE_include_directive : require
// A part of a layer's image, in a dark rim with cross hairs. `ray` takes the scope's uv to that image's, and
// `vignette` is the radius of the corners: 1 makes a square round.
#include "compose.glsl"

layout(location = 0) flat in vec4 fade;
layout(location = 0) out vec4 target;

const float RIM = 0.06; // of half the height

void main()
{
    vec2 uv = gl_FragCoord.xy * placement.xy + placement.zw;
    vec3 at = ray[0].xyz * uv.x + ray[1].xyz * uv.y + ray[2].xyz;
    vec2 eye_uv = at.xy / at.z;
    bool seen = at.z > 0 && eye_uv == clamp(eye_uv, 0, 1);
    // The image may be several times as fine as the scope.
    vec2 quarter = fwidth(eye_uv) / 4;
    vec3 colour = vec3(0);
    for (int i = 0; i < 4 && seen; i++)
        colour += textureLod(colour_image, vec3(eye_uv + quarter * (2 * vec2(i % 2, i / 2) - 1), layer), 0).rgb / 4;

    vec2 half_size = vec2(placement.y / placement.x, 1), point = abs(2 * uv - 1) * half_size;
    float pixel = 2 * placement.y, inside = vignette - length(max(point - half_size + vignette, 0));
    float hair = max(point.x, point.y) > RIM ? smoothstep(0.004, 0.004 + pixel, min(point.x, point.y)) : 1;
    colour *= hair * smoothstep(RIM, RIM + pixel, inside);
    target = vec4(to_target(colour * brightness), 1) * smoothstep(0, pixel, inside);
}
