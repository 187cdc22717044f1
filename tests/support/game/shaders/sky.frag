#version 450
#extension GL_GOOGLE_include_directive : require

#if defined(PIXEL)
#include "common.glsl"
#elif defined(TRIANGLE)
layout(location = 0) in vec2 uv;
layout(push_constant) uniform Push { mat4 inverse_view_projection; };
#else
layout(location = 0) in vec3 direction;
#endif
layout(location = 0) out vec4 color;

void main()
{
#if defined(PIXEL)
    vec4 point = camera.inverse_projection * vec4(mod(gl_FragCoord.xy, camera.size.xy) / camera.size.xy * 2.0 - 1.0, 1.0, 1.0);
    vec3 direction = mat3(camera.inverse_view) * (point.xyz / point.w);
#elif defined(TRIANGLE)
    vec4 front = inverse_view_projection * vec4(uv * 2.0 - 1.0, 0.0, 1.0);
    vec4 back = inverse_view_projection * vec4(uv * 2.0 - 1.0, 1.0, 1.0);
    vec3 direction = back.xyz / back.w - front.xyz / front.w;
#endif
    // Clouds fine enough that a shift of one pixel shows.
    vec3 ray = normalize(direction);
    float cloud = smoothstep(-0.2, 0.6, sin(ray.x * 23.0) * sin(ray.y * 31.0 + ray.z * 5.0) * sin(ray.z * 17.0 + 1.0));
    color = vec4(mix(vec3(0.4, 0.5, 0.75) - 0.1 * ray.y, vec3(0.95), cloud), 1.0);
}
