/* Direct3D 8's fixed-function pipeline, with a light, and a HUD of transformed vertices. */
/* clang-tidy-flags: --target=x86_64-w64-mingw32 */
#include "frames.h"

#include <d3d8.h>

static IDirect3DDevice8 *device;

static void draw_world(const struct frame *frame)
{
    static struct vertex boxes[WORLD_VERTICES];
    fill_boxes(boxes);
    IDirect3DDevice8_SetRenderState(device, D3DRS_ZENABLE, TRUE);
    IDirect3DDevice8_SetRenderState(device, D3DRS_ALPHABLENDENABLE, FALSE);
    IDirect3DDevice8_SetVertexShader(device, D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE);
    struct matrix projection = with_half_pixel(frame->projection);
    IDirect3DDevice8_SetTransform(device, D3DTS_PROJECTION, (const D3DMATRIX *)&projection);
    IDirect3DDevice8_SetTransform(device, D3DTS_VIEW, (const D3DMATRIX *)&frame->view);
    for (size_t box = 0; box < BOXES; box++) {
        struct matrix world = box_place((int)box, frame->time);
        IDirect3DDevice8_SetTransform(device, D3DTS_WORLD, (const D3DMATRIX *)&world);
        CHECK(IDirect3DDevice8_DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, BOX_VERTICES / 3, &boxes[box * BOX_VERTICES],
                                               sizeof boxes[0]));
    }
}

static void draw_hud(void)
{
    struct screen_vertex hud[HUD_VERTICES];
    fill_screen_panels(hud, window_size());
    IDirect3DDevice8_SetRenderState(device, D3DRS_ZENABLE, FALSE);
    IDirect3DDevice8_SetRenderState(device, D3DRS_ALPHABLENDENABLE, TRUE);
    IDirect3DDevice8_SetVertexShader(device, D3DFVF_XYZRHW | D3DFVF_DIFFUSE);
    CHECK(IDirect3DDevice8_DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, HUD_VERTICES / 3, hud, sizeof hud[0]));
}

static void read_back(const struct frame *frame)
{
    IDirect3DSurface8 *back;
    D3DLOCKED_RECT locked;
    CHECK(IDirect3DDevice8_GetBackBuffer(device, 0, D3DBACKBUFFER_TYPE_MONO, &back));
    CHECK(IDirect3DSurface8_LockRect(back, &locked, NULL, D3DLOCK_READONLY));
    save_truth(frame, locked.pBits, locked.Pitch);
    IDirect3DSurface8_UnlockRect(back);
    IDirect3DSurface8_Release(back);
}

static void set_states(void)
{
    const D3DLIGHT8 sun = {D3DLIGHT_DIRECTIONAL, .Diffuse = {0.3f, 0.3f, 0.3f}, .Direction = {0.48f, -0.8f, 0.36f}};
    CHECK(IDirect3DDevice8_SetLight(device, 0, &sun));
    CHECK(IDirect3DDevice8_LightEnable(device, 0, TRUE));
    IDirect3DDevice8_SetRenderState(device, D3DRS_NORMALIZENORMALS, TRUE);
    IDirect3DDevice8_SetRenderState(device, D3DRS_AMBIENT, 0xb0b0b0);
    IDirect3DDevice8_SetRenderState(device, D3DRS_AMBIENTMATERIALSOURCE, D3DMCS_COLOR1);
    IDirect3DDevice8_SetRenderState(device, D3DRS_CULLMODE, D3DCULL_NONE);
    IDirect3DDevice8_SetRenderState(device, D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
    IDirect3DDevice8_SetRenderState(device, D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA);
}

int main(void)
{
    check_switches("");
    IDirect3D8 *direct3d = Direct3DCreate8(D3D_SDK_VERSION);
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
    CHECK(IDirect3D8_CreateDevice(direct3d, 0, D3DDEVTYPE_HAL, open_window(size), D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                  &parameters, &device));
    set_states();
    for (struct frame frame; next_frame(&frame);) {
        CHECK(IDirect3DDevice8_Clear(device, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, packed_background(&frame), 1,
                                     0));
        CHECK(IDirect3DDevice8_BeginScene(device));
        if (frame.has_world)
            draw_world(&frame);
        if (frame.has_hud)
            draw_hud();
        CHECK(IDirect3DDevice8_EndScene(device));
        if (frame.truth)
            read_back(&frame);
        else
            CHECK(IDirect3DDevice8_Present(device, NULL, NULL, NULL, NULL));
    }
    IDirect3DDevice8_Release(device);
    IDirect3D8_Release(direct3d);
    return 0;
}
