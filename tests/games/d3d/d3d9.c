/* Direct3D 9, with the fixed-function pipeline or with shaders, and a HUD of transformed vertices. */
/* clang-tidy-flags: --target=x86_64-w64-mingw32 */
#include "hlsl.h"

#include <d3d9.h>

struct target {
    IDirect3DTexture9 *texture;
    IDirect3DSurface9 *surface;
};

static IDirect3DDevice9 *device;
static IDirect3DVertexBuffer9 *boxes;
static IDirect3DSurface9 *back;
static struct target scene, hud;
static IDirect3DVertexShader9 *place;
static IDirect3DPixelShader9 *paint, *tone_map;

static struct target create_target(struct size size, D3DFORMAT format)
{
    struct target target;
    CHECK(IDirect3DDevice9_CreateTexture(device, size.width, size.height, 1, D3DUSAGE_RENDERTARGET, format,
                                         D3DPOOL_DEFAULT, &target.texture, NULL));
    CHECK(IDirect3DTexture9_GetSurfaceLevel(target.texture, 0, &target.surface));
    return target;
}

static void create_resources(void)
{
    void *vertices;
    CHECK(IDirect3DDevice9_CreateVertexBuffer(device, sizeof(struct vertex[WORLD_VERTICES]), 0, 0, D3DPOOL_MANAGED,
                                              &boxes, NULL));
    CHECK(IDirect3DVertexBuffer9_Lock(boxes, 0, 0, &vertices, 0));
    fill_boxes(vertices);
    CHECK(IDirect3DVertexBuffer9_Unlock(boxes));
    CHECK(IDirect3DDevice9_GetRenderTarget(device, 0, &back));
    if (switched_on("shaders")) {
        CHECK(IDirect3DDevice9_CreateVertexShader(device, compile("place", "vs_3_0").bytes, &place));
        CHECK(IDirect3DDevice9_CreatePixelShader(device, compile("paint", "ps_3_0").bytes, &paint));
    }
    if (switched_on("tone_mapped")) {
        CHECK(IDirect3DDevice9_CreatePixelShader(device, compile("tone_map", "ps_2_0").bytes, &tone_map));
        scene = create_target(scene_size(), D3DFMT_A16B16G16R16F);
    } else if (switched_on("upscaled") || switched_on("copied")) {
        scene = create_target(scene_size(), D3DFMT_X8R8G8B8);
    }
    if (switched_on("hud_target"))
        hud = create_target(window_size(), D3DFMT_A8R8G8B8);

    IDirect3DDevice9_SetRenderState(device, D3DRS_LIGHTING, FALSE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_CULLMODE, D3DCULL_NONE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA);
    IDirect3DDevice9_SetRenderState(device, D3DRS_SEPARATEALPHABLENDENABLE, TRUE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_DESTBLENDALPHA, D3DBLEND_INVSRCALPHA);
    IDirect3DDevice9_SetSamplerState(device, 0, D3DSAMP_MAGFILTER, D3DTEXF_LINEAR);
    IDirect3DDevice9_SetSamplerState(device, 0, D3DSAMP_ADDRESSU, D3DTADDRESS_CLAMP);
    IDirect3DDevice9_SetSamplerState(device, 0, D3DSAMP_ADDRESSV, D3DTADDRESS_CLAMP);
}

/* For hooks: its parameters are in both kinds of register, and on the stack. */
__declspec(dllexport) __attribute__((noinline)) float magnified(int frame, float scale, int unused, int more, float by)
{
    volatile float result = scale * by;
    return frame + unused + more < 0 ? 0 : result;
}

/* So that the compiler makes no copy of it for these arguments. */
static __typeof__(magnified) *volatile magnify = magnified;

static void set_matrices(const struct constants *constants)
{
    if (place) {
        IDirect3DDevice9_SetVertexShaderConstantF(device, 0, (const float *)constants, 12);
        return;
    }
    IDirect3DDevice9_SetTransform(device, D3DTS_PROJECTION, (const D3DMATRIX *)&constants->projection);
    IDirect3DDevice9_SetTransform(device, D3DTS_VIEW, (const D3DMATRIX *)&constants->view);
    IDirect3DDevice9_SetTransform(device, D3DTS_WORLD, (const D3DMATRIX *)&constants->world);
}

static void draw_world(const struct frame *frame)
{
    IDirect3DDevice9_SetRenderState(device, D3DRS_ZENABLE, TRUE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_ALPHABLENDENABLE, FALSE);
    IDirect3DDevice9_SetFVF(device, D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE);
    IDirect3DDevice9_SetStreamSource(device, 0, boxes, 0, sizeof(struct vertex));
    IDirect3DDevice9_SetVertexShader(device, place);
    IDirect3DDevice9_SetPixelShader(device, paint);
    struct matrix lens = with_half_pixel(frame->projection);
    for (int i = 0; i < 2; i++)
        lens.m[i][i] = magnify(frame->number, lens.m[i][i], 3, 4, 1);
    for (int box = 0; box < BOXES; box++) {
        struct constants constants = box_constants(frame, box);
        constants.projection = lens;
        set_matrices(&constants);
        bool blended = switched_on("blended") && box > 0;
        IDirect3DDevice9_SetRenderState(device, D3DRS_VERTEXBLEND, blended ? D3DVBF_0WEIGHTS : D3DVBF_DISABLE);
        CHECK(IDirect3DDevice9_DrawPrimitive(device, D3DPT_TRIANGLELIST, box * BOX_VERTICES, BOX_VERTICES / 3));
    }
    IDirect3DDevice9_SetRenderState(device, D3DRS_VERTEXBLEND, D3DVBF_DISABLE);
    IDirect3DDevice9_SetVertexShader(device, NULL);
    IDirect3DDevice9_SetPixelShader(device, NULL);
}

static void cover_back_buffer(const struct target *source, IDirect3DPixelShader9 *shader)
{
    float right = (float)window_size().width - 0.5f, bottom = (float)window_size().height - 0.5f;
    const float corners[4][6] = {{-0.5f, -0.5f, 0, 1, 0, 0},
                                 {right, -0.5f, 0, 1, 1, 0},
                                 {-0.5f, bottom, 0, 1, 0, 1},
                                 {right, bottom, 0, 1, 1, 1}};
    CHECK(IDirect3DDevice9_SetRenderTarget(device, 0, back));
    IDirect3DDevice9_SetRenderState(device, D3DRS_ZENABLE, FALSE);
    IDirect3DDevice9_SetFVF(device, D3DFVF_XYZRHW | D3DFVF_TEX1);
    IDirect3DDevice9_SetTexture(device, 0, (IDirect3DBaseTexture9 *)source->texture);
    IDirect3DDevice9_SetTextureStageState(device, 0, D3DTSS_COLOROP, D3DTOP_MODULATE);
    IDirect3DDevice9_SetPixelShader(device, shader);
    CHECK(IDirect3DDevice9_DrawPrimitiveUP(device, D3DPT_TRIANGLESTRIP, 2, corners, sizeof corners[0]));
    IDirect3DDevice9_SetPixelShader(device, NULL);
    /* As games do, it turns the stage off and leaves the texture bound. */
    IDirect3DDevice9_SetTextureStageState(device, 0, D3DTSS_COLOROP, D3DTOP_DISABLE);
}

static void draw_scene(const struct frame *frame)
{
    CHECK(IDirect3DDevice9_SetRenderTarget(device, 0, scene.surface ? scene.surface : back));
    CHECK(IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, packed_background(frame), 1, 0));
    if (frame->has_world)
        draw_world(frame);
    if (tone_map || switched_on("copied"))
        cover_back_buffer(&scene, tone_map);
    else if (scene.surface)
        CHECK(IDirect3DDevice9_StretchRect(device, scene.surface, NULL, back, NULL, D3DTEXF_LINEAR));
}

static void draw_hud(void)
{
    struct screen_vertex vertices[HUD_VERTICES];
    fill_screen_panels(vertices, window_size());
    CHECK(IDirect3DDevice9_SetRenderTarget(device, 0, hud.surface ? hud.surface : back));
    if (hud.surface)
        CHECK(IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET, 0, 1, 0));
    IDirect3DDevice9_SetRenderState(device, D3DRS_ZENABLE, FALSE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_ALPHABLENDENABLE, TRUE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
    IDirect3DDevice9_SetFVF(device, D3DFVF_XYZRHW | D3DFVF_DIFFUSE);
    CHECK(IDirect3DDevice9_DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, HUD_VERTICES / 3, vertices, sizeof vertices[0]));
    if (hud.surface) {
        IDirect3DDevice9_SetRenderState(device, D3DRS_SRCBLEND, D3DBLEND_ONE);
        cover_back_buffer(&hud, NULL);
    }
}

static void read_back(const struct frame *frame)
{
    D3DLOCKED_RECT locked;
    CHECK(IDirect3DSurface9_LockRect(back, &locked, NULL, D3DLOCK_READONLY));
    save_truth(frame, locked.pBits, locked.Pitch);
    IDirect3DSurface9_UnlockRect(back);
}

static void release(void *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        IUnknown *object = objects[i];
        if (object)
            object->lpVtbl->Release(object);
    }
}

int main(void)
{
    check_switches(" shaders blended tone_mapped copied upscaled hud_target ");
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    CHECK(direct3d ? S_OK : E_FAIL);
    struct size size = window_size();
    D3DPRESENT_PARAMETERS parameters = {.BackBufferWidth = size.width,
                                        .BackBufferHeight = size.height,
                                        .BackBufferFormat = D3DFMT_X8R8G8B8,
                                        .SwapEffect = D3DSWAPEFFECT_DISCARD,
                                        .Windowed = TRUE,
                                        .EnableAutoDepthStencil = TRUE,
                                        .AutoDepthStencilFormat = D3DFMT_D24S8,
                                        .Flags = argument("truth", 0) ? D3DPRESENTFLAG_LOCKABLE_BACKBUFFER : 0};
    CHECK(IDirect3D9_CreateDevice(direct3d, 0, D3DDEVTYPE_HAL, open_window(size), D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                  &parameters, &device));
    create_resources();

    for (struct frame frame; next_frame(&frame);) {
        /* For hooks too. */
        if (frame.number == 8)
            LoadLibraryA("cabinet.dll");
        if (frame.number == 30)
            FreeLibrary(GetModuleHandleA("cabinet.dll"));
        CHECK(IDirect3DDevice9_BeginScene(device));
        draw_scene(&frame);
        if (frame.has_hud)
            draw_hud();
        CHECK(IDirect3DDevice9_EndScene(device));
        if (frame.truth)
            read_back(&frame);
        else
            CHECK(IDirect3DDevice9_Present(device, NULL, NULL, NULL, NULL));
    }
    void *const objects[] = {place,       paint, tone_map, scene.surface, scene.texture, hud.surface,
                             hud.texture, back,  boxes,    device,        direct3d};
    release(objects, ARRAYSIZE(objects));
    return 0;
}
