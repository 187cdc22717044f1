// The shaders of the Direct3D games. MODEL is the shader model: 3 for Direct3D 9, and otherwise 5.

#if MODEL == 3
row_major float4x4 world : register(c0);
row_major float4x4 view : register(c4);
row_major float4x4 projection : register(c8);
#else
cbuffer Constants : register(b0) { row_major float4x4 world, view, projection, from_clip; };
#endif

struct Surface {
    float4 position : SV_Position;
    float4 color : COLOR;
    float3 normal : TEXCOORD;
};

Surface place(float3 position : POSITION, float3 normal : NORMAL, float4 color : COLOR)
{
    Surface surface;
    surface.position = mul(mul(mul(float4(position, 1), world), view), projection);
    surface.color = color;
    surface.normal = mul(float4(normal, 0), world).xyz;
    return surface;
}

float3 tone_mapped(float3 light)
{
    return light * 1.5 / (1 + 0.5 * light);
}

#if MODEL == 3
sampler2D picture : register(s0);

float4 paint(float4 color : COLOR) : COLOR
{
    return color;
}

float4 tone_map(float2 uv : TEXCOORD) : COLOR
{
    return float4(tone_mapped(tex2D(picture, uv).rgb), 1);
}
#else
Texture2D<float4> picture : register(t0);
Texture2D<float4> normals : register(t1);
Texture2D<float> depths : register(t2);
RWTexture2D<float4> graded : register(u0);
SamplerState smooth : register(s0);

float4 paint(Surface surface) : SV_Target
{
    return surface.color;
}

void fill_gbuffer(Surface surface, out float4 albedo : SV_Target0, out float4 normal : SV_Target1)
{
    albedo = surface.color;
    normal = float4(normalize(surface.normal), 0);
}

struct Screen {
    float4 position : SV_Position;
    float2 uv : TEXCOORD;
};

Screen cover(uint vertex : SV_VertexID)
{
    Screen screen;
    screen.uv = float2((vertex << 1) & 2, vertex & 2);
    screen.position = float4(screen.uv * float2(2, -2) + float2(-1, 1), 0, 1);
    return screen;
}

float lamp(float3 at, float3 surface, float3 normal)
{
    float3 way = at - surface;
    return saturate(dot(normal, normalize(way))) / (1 + 0.3 * dot(way, way));
}

float4 light(Screen screen) : SV_Target
{
    int3 pixel = int3(screen.position.xy, 0);
    float depth = depths.Load(pixel);
    float4 unprojected = mul(float4(screen.uv * float2(2, -2) + float2(-1, 1), depth, 1), from_clip);
    float3 surface = unprojected.xyz / unprojected.w;
    float3 normal = normals.Load(pixel).xyz;
    float lit = 0.7 + lamp(float3(-1.5, 0.8, 4), surface, normal) + lamp(float3(2, 1, 5), surface, normal);
    return picture.Load(pixel) * (depth < 1 ? lit : 1);
}

[numthreads(8, 8, 1)]
void grade(uint3 id : SV_DispatchThreadID)
{
    float3 color = picture.Load(int3(id.xy, 0)).rgb;
    graded[id.xy] = float4(lerp(color, dot(color, float3(0.3, 0.6, 0.1)), 0.1) * float3(1, 0.9, 0.8), 1);
}

float4 tone_map(Screen screen) : SV_Target
{
    return float4(tone_mapped(picture.Sample(smooth, screen.uv).rgb), 1);
}

float4 copy(Screen screen) : SV_Target
{
    return picture.Sample(smooth, screen.uv);
}
#endif
