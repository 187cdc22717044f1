/* Direct3D 11, from one forward pass to an engine's frame. One constant buffer is discarded for each draw, and the
 * world and the HUD share a vertex shader. */
/* clang-tidy-flags: --target=x86_64-w64-mingw32 */
#define COBJMACROS
#define INITGUID
#include "hlsl.h"

#include <d3d11.h>

struct target {
    struct size size;
    ID3D11Resource *texture;
    ID3D11RenderTargetView *drawn;
    ID3D11ShaderResourceView *read;
    ID3D11UnorderedAccessView *stored;
    ID3D11DepthStencilView *tested;
};

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static ID3D11Buffer *constant_buffer;
static ID3D11InputLayout *layout;
static ID3D11VertexShader *place, *cover;
static ID3D11PixelShader *paint, *fill_gbuffer, *light, *tone_map, *copy;
static ID3D11ComputeShader *grade;
static ID3D11BlendState *straight, *premultiplied;
/* Those that the switches do not ask for have no texture. */
static struct target back, depths, albedo, normals, scene, graded, small_level, hud;

static ID3D11PixelShader *create_pixel_shader(const char *entry)
{
    ID3D11PixelShader *shader;
    struct bytecode code = compile(entry, "ps_5_0");
    CHECK(ID3D11Device_CreatePixelShader(device, code.bytes, code.size, NULL, &shader));
    return shader;
}

static void create_shaders(void)
{
    const D3D11_INPUT_ELEMENT_DESC elements[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(struct vertex, x)},
        {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(struct vertex, normal)},
        {"COLOR", 0, DXGI_FORMAT_B8G8R8A8_UNORM, 0, offsetof(struct vertex, color)}};
    struct bytecode code = compile("place", "vs_5_0");
    CHECK(ID3D11Device_CreateVertexShader(device, code.bytes, code.size, NULL, &place));
    CHECK(ID3D11Device_CreateInputLayout(device, elements, ARRAYSIZE(elements), code.bytes, code.size, &layout));
    code = compile("cover", "vs_5_0");
    CHECK(ID3D11Device_CreateVertexShader(device, code.bytes, code.size, NULL, &cover));
    code = compile("grade", "cs_5_0");
    CHECK(ID3D11Device_CreateComputeShader(device, code.bytes, code.size, NULL, &grade));
    paint = create_pixel_shader("paint");
    fill_gbuffer = create_pixel_shader("fill_gbuffer");
    light = create_pixel_shader("light");
    tone_map = create_pixel_shader("tone_map");
    copy = create_pixel_shader("copy");
}

static ID3D11BlendState *create_blend(D3D11_BLEND source)
{
    ID3D11BlendState *state;
    D3D11_BLEND_DESC blend = {
        .RenderTarget = {{TRUE, source, D3D11_BLEND_INV_SRC_ALPHA, D3D11_BLEND_OP_ADD, D3D11_BLEND_ONE,
                          D3D11_BLEND_INV_SRC_ALPHA, D3D11_BLEND_OP_ADD, D3D11_COLOR_WRITE_ENABLE_ALL}}};
    CHECK(ID3D11Device_CreateBlendState(device, &blend, &state));
    return state;
}

static void bind_lasting_state(void)
{
    static struct vertex vertices[WORLD_VERTICES + HUD_VERTICES];
    fill_boxes(vertices);
    fill_panels(&vertices[(size_t)WORLD_VERTICES]);
    ID3D11Buffer *buffer;
    D3D11_BUFFER_DESC fixed = {sizeof vertices, D3D11_USAGE_IMMUTABLE, D3D11_BIND_VERTEX_BUFFER};
    D3D11_BUFFER_DESC changing = {sizeof(struct constants), D3D11_USAGE_DYNAMIC, D3D11_BIND_CONSTANT_BUFFER,
                                  D3D11_CPU_ACCESS_WRITE};
    CHECK(ID3D11Device_CreateBuffer(device, &fixed, &(D3D11_SUBRESOURCE_DATA){vertices}, &buffer));
    CHECK(ID3D11Device_CreateBuffer(device, &changing, NULL, &constant_buffer));
    ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &buffer, &(UINT){sizeof vertices[0]}, &(UINT){0});
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetConstantBuffers(context, 0, 1, &constant_buffer);
    ID3D11DeviceContext_PSSetConstantBuffers(context, 0, 1, &constant_buffer);

    ID3D11RasterizerState *both_sides;
    D3D11_RASTERIZER_DESC raster = {D3D11_FILL_SOLID, D3D11_CULL_NONE, .DepthClipEnable = TRUE};
    CHECK(ID3D11Device_CreateRasterizerState(device, &raster, &both_sides));
    ID3D11DeviceContext_RSSetState(context, both_sides);
}

static struct target create_target(struct size size, DXGI_FORMAT format, UINT binding)
{
    struct target target = {size};
    D3D11_TEXTURE2D_DESC texture = {
        size.width, size.height, 1, 1, format, {1}, .BindFlags = binding | D3D11_BIND_SHADER_RESOURCE};
    CHECK(ID3D11Device_CreateTexture2D(device, &texture, NULL, (ID3D11Texture2D **)&target.texture));
    D3D11_SHADER_RESOURCE_VIEW_DESC read = {format, D3D11_SRV_DIMENSION_TEXTURE2D, .Texture2D.MipLevels = 1};
    if (binding == D3D11_BIND_RENDER_TARGET) {
        CHECK(ID3D11Device_CreateRenderTargetView(device, target.texture, NULL, &target.drawn));
    } else if (binding == D3D11_BIND_UNORDERED_ACCESS) {
        CHECK(ID3D11Device_CreateUnorderedAccessView(device, target.texture, NULL, &target.stored));
    } else {
        D3D11_DEPTH_STENCIL_VIEW_DESC tested = {DXGI_FORMAT_D24_UNORM_S8_UINT, D3D11_DSV_DIMENSION_TEXTURE2D};
        CHECK(ID3D11Device_CreateDepthStencilView(device, target.texture, &tested, &target.tested));
        read.Format = DXGI_FORMAT_R24_UNORM_X8_TYPELESS;
    }
    CHECK(ID3D11Device_CreateShaderResourceView(device, target.texture, &read, &target.read));
    return target;
}

/* The scene's target has levels, and only the one that `level=` names is shown. */
static void create_pyramid(struct size size)
{
    float shown = 0;
    read_numbers(argument("level", 0), &shown, 1);
    D3D11_TEXTURE2D_DESC texture = {size.width,
                                    size.height,
                                    0,
                                    1,
                                    DXGI_FORMAT_R16G16B16A16_FLOAT,
                                    {1},
                                    .BindFlags = D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE,
                                    .MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS};
    D3D11_SHADER_RESOURCE_VIEW_DESC level = {texture.Format, D3D11_SRV_DIMENSION_TEXTURE2D,
                                             .Texture2D = {(UINT)shown, 1}};
    CHECK(ID3D11Device_CreateTexture2D(device, &texture, NULL, (ID3D11Texture2D **)&scene.texture));
    CHECK(ID3D11Device_CreateRenderTargetView(device, scene.texture, NULL, &scene.drawn));
    CHECK(ID3D11Device_CreateShaderResourceView(device, scene.texture, NULL, &scene.read));
    CHECK(ID3D11Device_CreateShaderResourceView(device, scene.texture, &level, &small_level.read));
    scene.size = size;
}

static void create_targets(IDXGISwapChain *swapchain)
{
    back.size = window_size();
    CHECK(IDXGISwapChain_GetBuffer(swapchain, 0, &IID_ID3D11Resource, (void **)&back.texture));
    CHECK(ID3D11Device_CreateRenderTargetView(device, back.texture, NULL, &back.drawn));
    struct size size = scene_size();
    depths = create_target(size, DXGI_FORMAT_R24G8_TYPELESS, D3D11_BIND_DEPTH_STENCIL);
    if (switched_on("deferred")) {
        albedo = create_target(size, DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_BIND_RENDER_TARGET);
        normals = create_target(size, DXGI_FORMAT_R16G16B16A16_FLOAT, D3D11_BIND_RENDER_TARGET);
    }
    if (switched_on("compute"))
        graded = create_target(size, DXGI_FORMAT_R16G16B16A16_FLOAT, D3D11_BIND_UNORDERED_ACCESS);
    if (argument("level", 0))
        create_pyramid(size);
    else if (albedo.texture || graded.texture || switched_on("upscaled"))
        scene = create_target(size, DXGI_FORMAT_R16G16B16A16_FLOAT, D3D11_BIND_RENDER_TARGET);
    if (switched_on("hud_target"))
        hud = create_target(back.size, DXGI_FORMAT_R8G8B8A8_UNORM, D3D11_BIND_RENDER_TARGET);
}

static void begin_pass(const struct target *first, const struct target *second, const struct target *depth,
                       ID3D11BlendState *blend)
{
    ID3D11RenderTargetView *views[] = {first->drawn, second ? second->drawn : NULL};
    ID3D11DeviceContext_OMSetRenderTargets(context, 2, views, depth ? depth->tested : NULL);
    ID3D11DeviceContext_OMSetBlendState(context, blend, NULL, ~0u);
    D3D11_VIEWPORT viewport = {0, 0, (float)first->size.width, (float)first->size.height, 0, 1};
    ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
}

static void draw(struct constants constants, ID3D11PixelShader *shader, UINT first, UINT count)
{
    D3D11_MAPPED_SUBRESOURCE mapped;
    CHECK(ID3D11DeviceContext_Map(context, (ID3D11Resource *)constant_buffer, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    memcpy(mapped.pData, &constants, sizeof constants);
    ID3D11DeviceContext_Unmap(context, (ID3D11Resource *)constant_buffer, 0);
    ID3D11DeviceContext_IASetInputLayout(context, layout);
    ID3D11DeviceContext_VSSetShader(context, place, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, shader, NULL, 0);
    ID3D11DeviceContext_Draw(context, count, first);
}

/* The default sampler is linear, and clamps. */
static void cover_target(ID3D11PixelShader *shader, const struct target *source)
{
    ID3D11ShaderResourceView *views[] = {source->read, normals.read, depths.read}, *none[3] = {NULL};
    ID3D11DeviceContext_IASetInputLayout(context, NULL);
    ID3D11DeviceContext_VSSetShader(context, cover, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, shader, NULL, 0);
    ID3D11DeviceContext_PSSetShaderResources(context, 0, shader == light ? 3 : 1, views);
    ID3D11DeviceContext_Draw(context, 3, 0);
    ID3D11DeviceContext_PSSetShaderResources(context, 0, 3, none);
}

static void grade_scene(void)
{
    ID3D11DeviceContext_OMSetRenderTargets(context, 0, NULL, NULL);
    ID3D11DeviceContext_CSSetShader(context, grade, NULL, 0);
    ID3D11DeviceContext_CSSetShaderResources(context, 0, 1, &scene.read);
    ID3D11DeviceContext_CSSetUnorderedAccessViews(context, 0, 1, &graded.stored, NULL);
    ID3D11DeviceContext_Dispatch(context, (graded.size.width + 7) / 8, (graded.size.height + 7) / 8, 1);
    ID3D11DeviceContext_CSSetShaderResources(context, 0, 1, &(ID3D11ShaderResourceView *){NULL});
    ID3D11DeviceContext_CSSetUnorderedAccessViews(context, 0, 1, &(ID3D11UnorderedAccessView *){NULL}, NULL);
}

/* As many draws as `crowd=` asks for, each with constants of its own. They are too small to cover a pixel. */
static void draw_crowd(const struct frame *frame)
{
    float count = 0;
    read_numbers(argument("crowd", 0), &count, 1);
    struct constants speck = box_constants(frame, 0);
    for (int i = 0; i < (int)count; i++) {
        speck.world = placed((float)(i % 100) / 50 - 1, 1, 5, 1e-6f, 0);
        draw(speck, albedo.texture ? fill_gbuffer : paint, 0, 3);
    }
    if (count > 0) {
        fputs("drew the crowd\n", stderr);
        fflush(stderr);
    }
}

static void draw_scene(const struct frame *frame)
{
    const struct target *lit = scene.texture ? &scene : &back;
    const struct target *first = albedo.texture ? &albedo : lit;
    begin_pass(first, &normals, &depths, NULL);
    ID3D11DeviceContext_ClearRenderTargetView(context, first->drawn, frame->background);
    ID3D11DeviceContext_ClearDepthStencilView(context, depths.tested, D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
    for (int box = 0; frame->has_world && box < BOXES; box++)
        draw(box_constants(frame, box), albedo.texture ? fill_gbuffer : paint, box * BOX_VERTICES, BOX_VERTICES);
    draw_crowd(frame);
    if (albedo.texture) {
        begin_pass(&scene, NULL, NULL, NULL);
        cover_target(light, &albedo);
    }
    if (graded.texture)
        grade_scene();
    if (small_level.read) {
        begin_pass(&back, NULL, NULL, NULL);
        ID3D11DeviceContext_GenerateMips(context, scene.read);
        cover_target(tone_map, &small_level);
    } else if (scene.texture) {
        begin_pass(&back, NULL, NULL, NULL);
        cover_target(tone_map, graded.texture ? &graded : &scene);
    }
}

static void draw_hud(void)
{
    begin_pass(hud.texture ? &hud : &back, NULL, NULL, straight);
    if (hud.texture)
        ID3D11DeviceContext_ClearRenderTargetView(context, hud.drawn, (float[4]){0});
    draw(hud_constants(), paint, WORLD_VERTICES, HUD_VERTICES);
    if (hud.texture) {
        begin_pass(&back, NULL, NULL, premultiplied);
        cover_target(copy, &hud);
    }
}

static void read_back(const struct frame *frame)
{
    ID3D11Resource *staging;
    D3D11_MAPPED_SUBRESOURCE mapped;
    D3D11_TEXTURE2D_DESC texture = {
        back.size.width,      back.size.height, 1, 1, DXGI_FORMAT_B8G8R8A8_UNORM, {1}, D3D11_USAGE_STAGING, 0,
        D3D11_CPU_ACCESS_READ};
    CHECK(ID3D11Device_CreateTexture2D(device, &texture, NULL, (ID3D11Texture2D **)&staging));
    ID3D11DeviceContext_CopyResource(context, staging, back.texture);
    CHECK(ID3D11DeviceContext_Map(context, staging, 0, D3D11_MAP_READ, 0, &mapped));
    if (frame->truth)
        save_truth(frame, mapped.pData, mapped.RowPitch);
    ID3D11DeviceContext_Unmap(context, staging, 0);
    ID3D11Resource_Release(staging);
}

int main(void)
{
    check_switches(" deferred compute upscaled hud_target unshown ");
    struct size size = window_size();
    DXGI_SWAP_CHAIN_DESC chain = {{size.width, size.height, {60, 1}, DXGI_FORMAT_B8G8R8A8_UNORM},
                                  {1},
                                  DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                  1,
                                  open_window(size),
                                  TRUE};
    IDXGISwapChain *swapchain;
    CHECK(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &chain,
                                        &swapchain, &device, NULL, &context));
    create_targets(swapchain);
    create_shaders();
    straight = create_blend(D3D11_BLEND_SRC_ALPHA);
    premultiplied = create_blend(D3D11_BLEND_ONE);
    bind_lasting_state();

    for (struct frame frame; next_frame(&frame);) {
        draw_scene(&frame);
        if (frame.has_hud)
            draw_hud();
        if (frame.truth || switched_on("unshown"))
            read_back(&frame);
        else
            CHECK(IDXGISwapChain_Present(swapchain, 1, 0));
    }
    return 0;
}
