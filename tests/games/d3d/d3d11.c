/* Direct3D 11, with one constant buffer that is discarded for each draw, and one pair of shaders for world and HUD. */
/* clang-tidy-flags: --target=x86_64-w64-mingw32 */
#define COBJMACROS
#define INITGUID
#include "common.h"

#include <d3d11.h>
#include <d3dcompiler.h>

static const char source[] = "cbuffer Constants { row_major float4x4 world, view, projection; };\n"
                             "struct Pixel { float4 position : SV_Position; float4 color : COLOR; };\n"
                             "Pixel vertex(float3 position : POSITION, float4 color : COLOR) {\n"
                             "    Pixel result;\n"
                             "    result.position = mul(mul(mul(float4(position, 1), world), view), projection);\n"
                             "    result.color = color;\n"
                             "    return result;\n"
                             "}\n"
                             "float4 pixel(Pixel input) : SV_Target { return input.color; }\n";

static const struct matrix identity = {{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};
static const struct matrix pixels = {{{2.0f / WIDTH}, {0, -2.0f / HEIGHT}, {0, 0, 1}, {-1, 1, 0, 1}}};

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static ID3D11Buffer *constants;

static ID3DBlob *compile(const char *entry, const char *profile)
{
    ID3DBlob *code;
    CHECK(D3DCompile(source, sizeof source - 1, NULL, NULL, NULL, entry, profile, 0, 0, &code, NULL));
    return code;
}

static void bind_shaders(void)
{
    const D3D11_INPUT_ELEMENT_DESC elements[] = {{"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, 0},
                                                 {"COLOR", 0, DXGI_FORMAT_B8G8R8A8_UNORM, 0, 12}};
    ID3DBlob *code = compile("vertex", "vs_4_0");
    ID3D11VertexShader *vertex;
    ID3D11PixelShader *pixel;
    ID3D11InputLayout *layout;
    const void *bytes = ID3D10Blob_GetBufferPointer(code);
    CHECK(ID3D11Device_CreateVertexShader(device, bytes, ID3D10Blob_GetBufferSize(code), NULL, &vertex));
    CHECK(ID3D11Device_CreateInputLayout(device, elements, 2, bytes, ID3D10Blob_GetBufferSize(code), &layout));
    code = compile("pixel", "ps_4_0");
    bytes = ID3D10Blob_GetBufferPointer(code);
    CHECK(ID3D11Device_CreatePixelShader(device, bytes, ID3D10Blob_GetBufferSize(code), NULL, &pixel));
    ID3D11DeviceContext_IASetInputLayout(context, layout);
    ID3D11DeviceContext_VSSetShader(context, vertex, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, pixel, NULL, 0);
}

static void bind_geometry(void)
{
    static struct vertex vertices[BOXES * BOX_VERTICES + PANELS * 6];
    fill_boxes(vertices);
    fill_panels(&vertices[(size_t)BOXES * BOX_VERTICES]);
    ID3D11Buffer *buffer;
    D3D11_BUFFER_DESC fixed = {sizeof vertices, D3D11_USAGE_IMMUTABLE, D3D11_BIND_VERTEX_BUFFER};
    D3D11_BUFFER_DESC changing = {3 * sizeof identity, D3D11_USAGE_DYNAMIC, D3D11_BIND_CONSTANT_BUFFER,
                                  D3D11_CPU_ACCESS_WRITE};
    CHECK(ID3D11Device_CreateBuffer(device, &fixed, &(D3D11_SUBRESOURCE_DATA){vertices}, &buffer));
    CHECK(ID3D11Device_CreateBuffer(device, &changing, NULL, &constants));
    ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &buffer, &(UINT){sizeof vertices[0]}, &(UINT){0});
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetConstantBuffers(context, 0, 1, &constants);

    ID3D11RasterizerState *both_sides;
    D3D11_RASTERIZER_DESC raster = {D3D11_FILL_SOLID, D3D11_CULL_NONE, .DepthClipEnable = TRUE};
    CHECK(ID3D11Device_CreateRasterizerState(device, &raster, &both_sides));
    ID3D11DeviceContext_RSSetState(context, both_sides);
    D3D11_VIEWPORT viewport = {0, 0, WIDTH, HEIGHT, 0, 1};
    ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
}

static void draw(const struct matrix matrices[3], UINT first, UINT count)
{
    D3D11_MAPPED_SUBRESOURCE mapped;
    CHECK(ID3D11DeviceContext_Map(context, (ID3D11Resource *)constants, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    memcpy(mapped.pData, matrices, 3 * sizeof *matrices);
    ID3D11DeviceContext_Unmap(context, (ID3D11Resource *)constants, 0);
    ID3D11DeviceContext_Draw(context, count, first);
}

int main(int argc, char **argv)
{
    DXGI_SWAP_CHAIN_DESC chain = {{WIDTH, HEIGHT, {60, 1}, DXGI_FORMAT_R8G8B8A8_UNORM},
                                  {1},
                                  DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                  1,
                                  open_window(),
                                  TRUE};
    IDXGISwapChain *swapchain;
    CHECK(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &chain,
                                        &swapchain, &device, NULL, &context));
    ID3D11Texture2D *back, *depths;
    ID3D11RenderTargetView *color;
    ID3D11DepthStencilView *depth;
    D3D11_TEXTURE2D_DESC texture = {
        WIDTH, HEIGHT, 1, 1, DXGI_FORMAT_D24_UNORM_S8_UINT, {1}, .BindFlags = D3D11_BIND_DEPTH_STENCIL};
    CHECK(IDXGISwapChain_GetBuffer(swapchain, 0, &IID_ID3D11Texture2D, (void **)&back));
    CHECK(ID3D11Device_CreateRenderTargetView(device, (ID3D11Resource *)back, NULL, &color));
    CHECK(ID3D11Device_CreateTexture2D(device, &texture, NULL, &depths));
    CHECK(ID3D11Device_CreateDepthStencilView(device, (ID3D11Resource *)depths, NULL, &depth));
    ID3D11BlendState *blended;
    ID3D11DepthStencilState *untested;
    D3D11_BLEND_DESC blend = {
        .RenderTarget = {{TRUE, D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA, D3D11_BLEND_OP_ADD, D3D11_BLEND_ONE,
                          D3D11_BLEND_ZERO, D3D11_BLEND_OP_ADD, D3D11_COLOR_WRITE_ENABLE_ALL}}};
    CHECK(ID3D11Device_CreateBlendState(device, &blend, &blended));
    CHECK(ID3D11Device_CreateDepthStencilState(device, &(D3D11_DEPTH_STENCIL_DESC){0}, &untested));
    bind_shaders();
    bind_geometry();

    const float sky[] = {0.45f, 0.6f, 0.8f, 1};
    for (int frame = 0; keep_playing(frame, argc, argv); frame++) {
        ID3D11DeviceContext_OMSetRenderTargets(context, 1, &color, depth);
        ID3D11DeviceContext_ClearRenderTargetView(context, color, sky);
        ID3D11DeviceContext_ClearDepthStencilView(context, depth, D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
        ID3D11DeviceContext_OMSetBlendState(context, NULL, NULL, ~0u);
        ID3D11DeviceContext_OMSetDepthStencilState(context, NULL, 0);
        for (int box = 0; box < BOXES; box++)
            draw((struct matrix[]){box_place(box, frame), view, projection}, box * BOX_VERTICES, BOX_VERTICES);
        ID3D11DeviceContext_OMSetBlendState(context, blended, NULL, ~0u);
        ID3D11DeviceContext_OMSetDepthStencilState(context, untested, 0);
        draw((struct matrix[]){identity, identity, pixels}, BOXES * BOX_VERTICES, PANELS * 6);
        CHECK(IDXGISwapChain_Present(swapchain, 1, 0));
    }
    return 0;
}
