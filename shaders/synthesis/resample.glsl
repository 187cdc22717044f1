// Reads a picture that has other pixels than the eye.

vec3 colour_at(sampler2DArray image, vec2 uv, int layer)
{
    return textureLod(image, vec3(uv, layer), 0).rgb;
}

// Catmull-Rom's cubic, in five filtered reads that leave out the corners, which weigh next to nothing. It is held
// within the range of the four nearest texels, so edges get no ringing.
vec3 enlarged(sampler2DArray image, vec2 uv)
{
    vec2 at = uv * size - 0.5, t = fract(at), first = (floor(at) + 0.5) * pixel_uv;
    vec2 before = -0.5 * t * (1 - t) * (1 - t), after = -0.5 * t * t * (1 - t), inner = 1 - before - after;
    vec2 middle = first + t * (0.5 + t * (2 - 1.5 * t)) / inner * pixel_uv;
    vec2 low = first - pixel_uv, high = first + 2 * pixel_uv;
    vec4 sum = vec4(colour_at(image, middle, 0), 1) * (inner.x * inner.y) +
               vec4(colour_at(image, vec2(low.x, middle.y), 0), 1) * (before.x * inner.y) +
               vec4(colour_at(image, vec2(high.x, middle.y), 0), 1) * (after.x * inner.y) +
               vec4(colour_at(image, vec2(middle.x, low.y), 0), 1) * (inner.x * before.y) +
               vec4(colour_at(image, vec2(middle.x, high.y), 0), 1) * (inner.x * after.y);
    vec3 corner = vec3(first + pixel_uv / 2, 0);
    vec2 red = extremes(textureGather(image, corner, 0)), green = extremes(textureGather(image, corner, 1)),
         blue = extremes(textureGather(image, corner, 2));
    return clamp(sum.rgb / sum.a, vec3(red.x, green.x, blue.x), vec3(red.y, green.y, blue.y));
}

// The mean over a pixel of the eye, so that fine detail does not shimmer as the head moves.
vec3 shrunk(sampler2DArray image, vec2 uv)
{
    vec3 sum = vec3(0);
    for (int i = 0; i < 4; i++)
        sum += colour_at(image, uv + (vec2(i & 1, i >> 1) - 0.5) * (footprint / 2 * pixel_uv), 0);
    return sum / 4;
}

// For a point beyond the picture: the nearest part of its edge, blurred the more the further away it is. The edge's
// own pixels would be streaks, which flicker as scenery passes.
vec3 glow_of_edge(sampler2DArray image, vec2 uv)
{
    const int TAPS = 8;
    vec2 on_edge = clamp(uv, 0, 1), way = (uv - on_edge) * size, reach = 2 * vec2(way.y, -way.x) * pixel_uv;
    vec3 sum = vec3(0);
    for (int i = 0; i < TAPS; i++)
        sum += colour_at(image, on_edge + ((i + 0.5) / TAPS - 0.5) * reach, 0);
    return sum / TAPS;
}

// Up to this many texels to a pixel, as from 1080p to 1728 pixels an eye, the cubic still reads them all.
const float WIDEST_CUBIC = 1.5;

vec3 resampled(sampler2DArray image, vec2 uv)
{
    if (!inside(uv))
        return glow_of_edge(image, uv);
    return max(footprint.x, footprint.y) > WIDEST_CUBIC ? shrunk(image, uv) : enlarged(image, uv);
}
