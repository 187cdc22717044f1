/* Direct3D 9's fixed-function pipeline, with a HUD of transformed vertices. */
/* clang-tidy-flags: --target=x86_64-w64-mingw32 */
#include "common.h"

#include <d3d9.h>

static void draw_hud(IDirect3DDevice9 *device)
{
    struct vertex flat[PANELS * 6];
    struct {
        float x, y, z, rhw;
        DWORD color;
    } hud[PANELS * 6];
    fill_panels(flat);
    for (int i = 0; i < PANELS * 6; i++)
        hud[i] = (__typeof__(hud[0])){flat[i].x - 0.5f, flat[i].y - 0.5f, 0, 1, flat[i].color};
    IDirect3DDevice9_SetRenderState(device, D3DRS_ZENABLE, FALSE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_ALPHABLENDENABLE, TRUE);
    IDirect3DDevice9_SetFVF(device, D3DFVF_XYZRHW | D3DFVF_DIFFUSE);
    CHECK(IDirect3DDevice9_DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, PANELS * 2, hud, sizeof hud[0]));
}

/* For hooks: its parameters are in both kinds of register, and on the stack. */
__declspec(dllexport) __attribute__((noinline)) float magnified(int frame, float scale, int unused, int more, float by)
{
    volatile float result = scale * by;
    return frame + unused + more < 0 ? 0 : result;
}

/* So that the compiler makes no copy of it for these arguments. */
static __typeof__(magnified) *volatile magnify = magnified;

static void draw_world(IDirect3DDevice9 *device, IDirect3DVertexBuffer9 *boxes, int frame)
{
    IDirect3DDevice9_SetRenderState(device, D3DRS_ZENABLE, TRUE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_ALPHABLENDENABLE, FALSE);
    IDirect3DDevice9_SetFVF(device, D3DFVF_XYZ | D3DFVF_DIFFUSE);
    IDirect3DDevice9_SetStreamSource(device, 0, boxes, 0, sizeof(struct vertex));
    struct matrix lens = projection;
    for (int i = 0; i < 2; i++)
        lens.m[i][i] = magnify(frame, lens.m[i][i], 3, 4, 1);
    IDirect3DDevice9_SetTransform(device, D3DTS_PROJECTION, (const D3DMATRIX *)&lens);
    IDirect3DDevice9_SetTransform(device, D3DTS_VIEW, (const D3DMATRIX *)&view);
    for (int box = 0; box < BOXES; box++) {
        struct matrix world = box_place(box, frame);
        IDirect3DDevice9_SetTransform(device, D3DTS_WORLD, (const D3DMATRIX *)&world);
        CHECK(IDirect3DDevice9_DrawPrimitive(device, D3DPT_TRIANGLELIST, box * BOX_VERTICES, BOX_VERTICES / 3));
    }
}

int main(int argc, char **argv)
{
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    CHECK(direct3d ? S_OK : E_FAIL);
    D3DPRESENT_PARAMETERS parameters = {.BackBufferWidth = WIDTH,
                                        .BackBufferHeight = HEIGHT,
                                        .BackBufferFormat = D3DFMT_X8R8G8B8,
                                        .SwapEffect = D3DSWAPEFFECT_DISCARD,
                                        .Windowed = TRUE,
                                        .EnableAutoDepthStencil = TRUE,
                                        .AutoDepthStencilFormat = D3DFMT_D24S8};
    IDirect3DDevice9 *device;
    CHECK(IDirect3D9_CreateDevice(direct3d, 0, D3DDEVTYPE_HAL, open_window(), D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                  &parameters, &device));
    IDirect3DVertexBuffer9 *boxes;
    void *vertices;
    CHECK(IDirect3DDevice9_CreateVertexBuffer(device, sizeof(struct vertex) * BOXES * BOX_VERTICES, 0, 0,
                                              D3DPOOL_MANAGED, &boxes, NULL));
    CHECK(IDirect3DVertexBuffer9_Lock(boxes, 0, 0, &vertices, 0));
    fill_boxes(vertices);
    CHECK(IDirect3DVertexBuffer9_Unlock(boxes));
    IDirect3DDevice9_SetRenderState(device, D3DRS_LIGHTING, FALSE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_CULLMODE, D3DCULL_NONE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
    IDirect3DDevice9_SetRenderState(device, D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA);

    for (int frame = 0; keep_playing(frame, argc, argv); frame++) {
        /* For hooks too. */
        if (frame == 8)
            LoadLibraryA("cabinet.dll");
        if (frame == 30)
            FreeLibrary(GetModuleHandleA("cabinet.dll"));
        CHECK(IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, 0xff7399cc, 1, 0));
        CHECK(IDirect3DDevice9_BeginScene(device));
        draw_world(device, boxes, frame);
        draw_hud(device);
        CHECK(IDirect3DDevice9_EndScene(device));
        CHECK(IDirect3DDevice9_Present(device, NULL, NULL, NULL, NULL));
    }
    IDirect3DVertexBuffer9_Release(boxes);
    IDirect3DDevice9_Release(device);
    IDirect3D9_Release(direct3d);
    return 0;
}
