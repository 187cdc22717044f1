// One use of screen position for each macro. Those whose names start with PLAIN must be left alone.
#version 450

layout(set = 0, binding = 0) uniform Camera {
    mat4 unproject, project;
    vec4 size, lens, eye;
};
layout(set = 0, binding = 1) uniform sampler2D depths;
layout(set = 0, binding = 2) uniform sampler2D colors;
layout(set = 0, binding = 3) uniform samplerCube sky;
layout(set = 0, binding = 4) readonly buffer Lists { vec4 lists[]; };
layout(set = 0, binding = 5, input_attachment_index = 0) uniform subpassInput attached_depth;

layout(location = 0) in vec2 uv;
layout(location = 1) in Block { vec4 clip; vec3 ray; } inputs;
layout(location = 3) in vec4 clip_before;
layout(location = 0) out vec4 color;

vec3 point_at(vec2 place, float depth)
{
    vec4 point = unproject * vec4(place * 2.0 - 1.0, depth, 1.0);
    return point.xyz / point.w;
}

float distance_at(vec2 place)
{
    return lens.z / (texture(depths, place).x - lens.w);
}

vec3 slopes_at(vec2 place)
{
    return vec3((place * 2.0 - 1.0) * lens.xy, -1.0) * distance_at(place);
}

void main()
{
    color = vec4(0.0);
    vec2 projected = inputs.clip.xy / inputs.clip.w * 0.5 + 0.5;
#if defined(POINT)
    color.rgb = point_at(uv, texture(depths, uv).x);
#elif defined(CLOUDS)
    color = texture(colors, uv + (point_at(uv, texture(depths, uv).x).xz - eye.xz) * 0.1);
#elif defined(TWO_CALLS)
    color.rgb = point_at(uv, texture(depths, uv).x) + normalize(point_at(uv, 1.0) - eye.xyz);
#elif defined(INVERTED)
    vec4 point = inverse(project) * vec4(uv * 2.0 - 1.0, texture(depths, uv).x * 2.0 - 1.0, 1.0);
    color.rgb = point.xyz * (1.0 / point.w);
#elif defined(FETCHED)
    color.rgb = point_at(gl_FragCoord.xy / vec2(textureSize(depths, 0)), texelFetch(depths, ivec2(gl_FragCoord.xy), 0).x);
#elif defined(ATTACHED)
    color.rgb = point_at(uv, subpassLoad(attached_depth).x);
#elif defined(OWN_POINT)
    color.rgb = point_at(gl_FragCoord.xy * size.zw, gl_FragCoord.z);
#elif defined(NEIGHBOURS)
    for (int i = 0; i < int(size.x); i++) {
        vec2 place = uv + lists[i].xy;
        color.rgb += point_at(place, texture(depths, place).x);
    }
#elif defined(VOLUME)
    color.rgb = point_at(projected, texture(depths, projected).x);
#elif defined(RAY)
    color.rgb = eye.xyz + inputs.ray * distance_at(uv);
#elif defined(SLOPES)
    color.rgb = slopes_at(uv);
#elif defined(EITHER_VIEW)
    float depth = texture(depths, uv).x;
    float ahead = depth * lens.x + lens.y + 1.0 / (depth * lens.z - lens.w);
    color.rgb = (unproject * vec4(inputs.ray.xy * ahead, ahead, 1.0)).xyz;
    color.a = length(color.rgb);
#elif defined(SKY)
    color = texture(sky, point_at(uv, 1.0) - point_at(uv, -1.0));
#elif defined(SKY_RAY)
    color.r = normalize(inputs.ray).y;
#elif defined(WATER)
    color = texture(colors, clamp(projected + texture(depths, uv).xy * 0.1, 0.0, 1.0));
#elif defined(PROJECTIVE)
    color = textureProj(colors, inputs.clip);
#elif defined(SOFT)
    color.a = distance_at(gl_FragCoord.xy * size.zw) - inputs.clip.w;
#elif defined(OCCLUDED)
    color.a = float(inputs.clip.z / inputs.clip.w > texture(depths, projected).x);
#elif defined(HISTORY)
    vec4 before = project * vec4(point_at(uv, texture(depths, uv).x), 1.0);
    color = texture(colors, before.xy / before.w * 0.5 + 0.5);
#elif defined(TILES)
    ivec3 cell = ivec3(gl_FragCoord.xy * size.zw * 16.0, log2(lens.z / (gl_FragCoord.z - lens.w)));
    color = lists[(cell.z * 16 + cell.y) * 16 + cell.x];
#elif defined(SLICES)
    ivec2 tile = ivec2(gl_FragCoord.xy) >> 4;
    color = lists[int(log(max(-inputs.clip.z, lens.x) / lens.x) * lens.y) * 4096 + tile.y * 64 + tile.x];
#elif defined(STEPS)
    color = texture(colors, uv + vec2(-1.0, 2.0) * size.zw) + texture(colors, (gl_FragCoord.xy + color.xy + 1.0) * size.zw);
    color += texture(colors, uv + color.xy / vec2(textureSize(colors, 0)));
#elif defined(FILTERED)
    vec2 place = uv * size.xy, centre = floor(place - 0.5) + 0.5;
    color = mix(textureLod(colors, centre * size.zw, 0.0), textureLod(colors, (centre + 1.0) * size.zw, 0.0), (place - centre).x);
#elif defined(PLAIN_BLOCKS)
    color = texture(colors, (floor(uv * size.xy) + 0.5) * size.zw);
#elif defined(PLAIN_SHIFT)
    color = texture(colors, uv + 0.25 + size.zw);
#elif defined(MIRROR)
    color = texture(colors, projected) + texture(depths, vec2(projected.x, 1.0 - projected.y));
#elif defined(PLAIN_VELOCITY)
    vec4 before = project * vec4(point_at(uv, texture(depths, uv).x), 1.0);
    color.xy = uv - (vec2(before.x / before.w, before.y / before.w) * 0.5 + 0.5);
#elif defined(DRAWN_VELOCITY)
    color.xy = (inputs.clip.xy / inputs.clip.w - clip_before.xy / clip_before.w) * 0.5;
#elif defined(PIXEL_VELOCITY)
    color.xy = clip_before.xy / clip_before.w * vec2(0.5, -0.5) + 0.5 - gl_FragCoord.xy * size.zw;
#elif defined(VELOCITY)
    vec4 before = project * vec4(point_at(uv, texture(depths, uv).x), 1.0);
    color.xy = uv - (before.xy / before.w * 0.5 + 0.5);
#elif defined(PLAIN_FOG)
    color = mix(texture(colors, uv), eye, exp(-distance_at(uv)));
#elif defined(PLAIN_GRADE)
    color = project * texture(colors, (unproject * vec4(uv, 0.0, 1.0)).xy);
    color *= color;
#elif defined(PLAIN_BLUR)
    color = texture(colors, uv + (uv - 0.5) * distance_at(uv));
#elif defined(PLAIN_REFRACTION)
    color = texture(colors, uv + inputs.ray.xy / inputs.ray.z);
    color += texture(colors, gl_FragCoord.xy * size.zw + inputs.ray.xy / inputs.ray.z);
#elif defined(PLAIN_PER_PIXEL)
    color = lists[int(gl_FragCoord.y) * int(size.x) + int(gl_FragCoord.x)];
#endif
}
