/* Direct3D 12: a scene target, perhaps a compute pass, a tone map and a HUD. Constants are root descriptors, or with
 * `tables` come from the heap as the images do. */
/* clang-tidy-flags: --target=x86_64-w64-mingw32 */
#define COBJMACROS
#define INITGUID
#include "hlsl.h"

#include <d3d12.h>
#include <dxgi1_4.h>

#define BACK_BUFFERS 2
#define DRAWS (BOXES + 1) /* the last is the HUD */
#define SCENE_FORMAT DXGI_FORMAT_R16G16B16A16_FLOAT
#define BACK_FORMAT DXGI_FORMAT_B8G8R8A8_UNORM
#define DEPTH_FORMAT DXGI_FORMAT_D32_FLOAT

enum root_parameter {
    ROOT_CONSTANTS,
    ROOT_READ,
    ROOT_STORED,
    ROOT_COUNT
};

/* Far from the heap's start, as most of a game's descriptors are. */
enum slot {
    SLOT_SCENE = 500,
    SLOT_GRADED,
    SLOT_GRADED_STORED,
    SLOT_CONSTANTS,
    SLOT_COUNT = SLOT_CONSTANTS + DRAWS
};

struct heap {
    ID3D12DescriptorHeap *heap;
    size_t step;
};

struct target {
    ID3D12Resource *resource;
    D3D12_RESOURCE_STATES state;
    D3D12_CPU_DESCRIPTOR_HANDLE view;
};

struct upload {
    struct constants constants[DRAWS];
    struct vertex vertices[WORLD_VERTICES + HUD_VERTICES];
};

static ID3D12Device *device;
static ID3D12CommandQueue *queue;
static ID3D12GraphicsCommandList *list;
static ID3D12RootSignature *root;
static ID3D12PipelineState *paint_world, *grade, *tone_map, *paint_hud;
static struct heap descriptors;
static struct target backs[BACK_BUFFERS], scene, depths, graded;
static struct upload *upload;
static D3D12_GPU_VIRTUAL_ADDRESS upload_address;

static struct heap create_heap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count, D3D12_DESCRIPTOR_HEAP_FLAGS flags)
{
    struct heap heap = {.step = ID3D12Device_GetDescriptorHandleIncrementSize(device, type)};
    D3D12_DESCRIPTOR_HEAP_DESC description = {type, count, flags};
    CHECK(ID3D12Device_CreateDescriptorHeap(device, &description, &IID_ID3D12DescriptorHeap, (void **)&heap.heap));
    return heap;
}

/* MinGW has no macros for methods that return a structure. */
static D3D12_CPU_DESCRIPTOR_HANDLE on_cpu(struct heap heap, UINT slot)
{
    D3D12_CPU_DESCRIPTOR_HANDLE start;
    heap.heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap.heap, &start);
    return (D3D12_CPU_DESCRIPTOR_HANDLE){start.ptr + slot * heap.step};
}

static D3D12_GPU_DESCRIPTOR_HANDLE on_gpu(UINT slot)
{
    D3D12_GPU_DESCRIPTOR_HANDLE start;
    descriptors.heap->lpVtbl->GetGPUDescriptorHandleForHeapStart(descriptors.heap, &start);
    return (D3D12_GPU_DESCRIPTOR_HANDLE){start.ptr + slot * descriptors.step};
}

static ID3D12Resource *create_resource(D3D12_HEAP_TYPE heap, D3D12_RESOURCE_DESC description,
                                       D3D12_RESOURCE_STATES state)
{
    ID3D12Resource *resource;
    CHECK(ID3D12Device_CreateCommittedResource(device, &(D3D12_HEAP_PROPERTIES){heap}, 0, &description, state, NULL,
                                               &IID_ID3D12Resource, (void **)&resource));
    return resource;
}

static ID3D12Resource *create_buffer(D3D12_HEAP_TYPE heap, size_t bytes, D3D12_RESOURCE_STATES state)
{
    D3D12_RESOURCE_DESC buffer = {D3D12_RESOURCE_DIMENSION_BUFFER, 0, bytes, 1, 1, 1, DXGI_FORMAT_UNKNOWN, {1},
                                  D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    return create_resource(heap, buffer, state);
}

static struct target create_target(DXGI_FORMAT format, D3D12_RESOURCE_FLAGS flags, D3D12_RESOURCE_STATES state)
{
    struct size size = scene_size();
    D3D12_RESOURCE_DESC texture = {
        D3D12_RESOURCE_DIMENSION_TEXTURE2D, 0, size.width, size.height, 1, 1, format, {1}, .Flags = flags};
    return (struct target){create_resource(D3D12_HEAP_TYPE_DEFAULT, texture, state), state};
}

static void create_targets(IDXGISwapChain3 *swapchain)
{
    struct heap views = create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, BACK_BUFFERS + 1, 0);
    for (UINT i = 0; i < BACK_BUFFERS; i++) {
        CHECK(IDXGISwapChain3_GetBuffer(swapchain, i, &IID_ID3D12Resource, (void **)&backs[i].resource));
        backs[i].view = on_cpu(views, i);
        ID3D12Device_CreateRenderTargetView(device, backs[i].resource, NULL, backs[i].view);
    }
    scene = create_target(SCENE_FORMAT, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, D3D12_RESOURCE_STATE_RENDER_TARGET);
    scene.view = on_cpu(views, BACK_BUFFERS);
    ID3D12Device_CreateRenderTargetView(device, scene.resource, NULL, scene.view);
    ID3D12Device_CreateShaderResourceView(device, scene.resource, NULL, on_cpu(descriptors, SLOT_SCENE));
    depths = create_target(DEPTH_FORMAT, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL, D3D12_RESOURCE_STATE_DEPTH_WRITE);
    depths.view = on_cpu(create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1, 0), 0);
    ID3D12Device_CreateDepthStencilView(device, depths.resource, NULL, depths.view);
    graded =
        create_target(SCENE_FORMAT, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    ID3D12Device_CreateShaderResourceView(device, graded.resource, NULL, on_cpu(descriptors, SLOT_GRADED));
    ID3D12Device_CreateUnorderedAccessView(device, graded.resource, NULL, NULL,
                                           on_cpu(descriptors, SLOT_GRADED_STORED));
}

static void create_upload(void)
{
    ID3D12Resource *buffer = create_buffer(D3D12_HEAP_TYPE_UPLOAD, sizeof *upload, D3D12_RESOURCE_STATE_GENERIC_READ);
    CHECK(ID3D12Resource_Map(buffer, 0, NULL, (void **)&upload));
    upload_address = ID3D12Resource_GetGPUVirtualAddress(buffer);
    fill_boxes(upload->vertices);
    fill_panels(&upload->vertices[(size_t)WORLD_VERTICES]);
    for (UINT i = 0; i < DRAWS; i++) {
        D3D12_CONSTANT_BUFFER_VIEW_DESC view = {upload_address + i * sizeof(struct constants),
                                                sizeof(struct constants)};
        ID3D12Device_CreateConstantBufferView(device, &view, on_cpu(descriptors, SLOT_CONSTANTS + i));
    }
}

static void create_root_signature(void)
{
    const D3D12_DESCRIPTOR_RANGE ranges[ROOT_COUNT] = {{D3D12_DESCRIPTOR_RANGE_TYPE_CBV, 1},
                                                       {D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1},
                                                       {D3D12_DESCRIPTOR_RANGE_TYPE_UAV, 1}};
    D3D12_ROOT_PARAMETER parameters[ROOT_COUNT];
    for (int i = 0; i < ROOT_COUNT; i++)
        parameters[i] =
            (D3D12_ROOT_PARAMETER){D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, .DescriptorTable = {1, &ranges[i]}};
    if (!switched_on("tables"))
        parameters[ROOT_CONSTANTS] = (D3D12_ROOT_PARAMETER){D3D12_ROOT_PARAMETER_TYPE_CBV};
    const D3D12_TEXTURE_ADDRESS_MODE clamp = D3D12_TEXTURE_ADDRESS_MODE_CLAMP;
    D3D12_STATIC_SAMPLER_DESC smooth = {D3D12_FILTER_MIN_MAG_MIP_LINEAR, clamp, clamp, clamp};
    D3D12_ROOT_SIGNATURE_DESC signature = {ROOT_COUNT, parameters, 1, &smooth,
                                           D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
    ID3DBlob *blob;
    CHECK(D3D12SerializeRootSignature(&signature, D3D_ROOT_SIGNATURE_VERSION_1, &blob, NULL));
    CHECK(ID3D12Device_CreateRootSignature(device, 0, ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob),
                                           &IID_ID3D12RootSignature, (void **)&root));
}

static D3D12_SHADER_BYTECODE shader(const char *entry, const char *profile)
{
    struct bytecode code = compile(entry, profile);
    return (D3D12_SHADER_BYTECODE){code.bytes, code.size};
}

static ID3D12PipelineState *create_pipeline(const D3D12_GRAPHICS_PIPELINE_STATE_DESC *description)
{
    ID3D12PipelineState *pipeline;
    CHECK(ID3D12Device_CreateGraphicsPipelineState(device, description, &IID_ID3D12PipelineState, (void **)&pipeline));
    return pipeline;
}

static void create_pipelines(void)
{
    const D3D12_INPUT_ELEMENT_DESC elements[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(struct vertex, x)},
        {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(struct vertex, normal)},
        {"COLOR", 0, DXGI_FORMAT_B8G8R8A8_UNORM, 0, offsetof(struct vertex, color)}};
    D3D12_GRAPHICS_PIPELINE_STATE_DESC screen = {
        root,
        shader("cover", "vs_5_0"),
        shader("tone_map", "ps_5_0"),
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
        .SampleMask = ~0u,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE, .DepthClipEnable = TRUE},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {BACK_FORMAT},
        .SampleDesc = {1},
    };
    tone_map = create_pipeline(&screen);

    D3D12_GRAPHICS_PIPELINE_STATE_DESC world = screen;
    world.VS = shader("place", "vs_5_0");
    world.PS = shader("paint", "ps_5_0");
    world.InputLayout = (D3D12_INPUT_LAYOUT_DESC){elements, ARRAYSIZE(elements)};
    D3D12_GRAPHICS_PIPELINE_STATE_DESC hud = world;
    world.DepthStencilState = (D3D12_DEPTH_STENCIL_DESC){TRUE, D3D12_DEPTH_WRITE_MASK_ALL, D3D12_COMPARISON_FUNC_LESS};
    world.RTVFormats[0] = SCENE_FORMAT;
    world.DSVFormat = DEPTH_FORMAT;
    paint_world = create_pipeline(&world);
    hud.BlendState.RenderTarget[0] =
        (D3D12_RENDER_TARGET_BLEND_DESC){TRUE,
                                         FALSE,
                                         D3D12_BLEND_SRC_ALPHA,
                                         D3D12_BLEND_INV_SRC_ALPHA,
                                         D3D12_BLEND_OP_ADD,
                                         D3D12_BLEND_ONE,
                                         D3D12_BLEND_INV_SRC_ALPHA,
                                         D3D12_BLEND_OP_ADD,
                                         .RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL};
    paint_hud = create_pipeline(&hud);

    D3D12_COMPUTE_PIPELINE_STATE_DESC compute = {root, shader("grade", "cs_5_0")};
    CHECK(ID3D12Device_CreateComputePipelineState(device, &compute, &IID_ID3D12PipelineState, (void **)&grade));
}

static void transition(struct target *target, D3D12_RESOURCE_STATES state)
{
    D3D12_RESOURCE_BARRIER barrier = {
        .Transition = {target->resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, target->state, state}};
    if (target->state != state)
        ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
    target->state = state;
}

static void begin_pass(struct target *target, const struct target *depth, struct size size)
{
    transition(target, D3D12_RESOURCE_STATE_RENDER_TARGET);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &target->view, FALSE, depth ? &depth->view : NULL);
    D3D12_VIEWPORT viewport = {0, 0, (float)size.width, (float)size.height, 0, 1};
    D3D12_RECT scissor = {0, 0, (LONG)size.width, (LONG)size.height};
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &viewport);
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &scissor);
}

static void draw(UINT number, struct constants constants, UINT count)
{
    upload->constants[number] = constants;
    if (switched_on("tables"))
        ID3D12GraphicsCommandList_SetGraphicsRootDescriptorTable(list, ROOT_CONSTANTS, on_gpu(SLOT_CONSTANTS + number));
    else
        ID3D12GraphicsCommandList_SetGraphicsRootConstantBufferView(list, ROOT_CONSTANTS,
                                                                    upload_address + number * sizeof constants);
    ID3D12GraphicsCommandList_DrawInstanced(list, count, 1, number * BOX_VERTICES, 0);
}

static void grade_scene(struct size size)
{
    transition(&scene, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE);
    transition(&graded, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    ID3D12GraphicsCommandList_SetPipelineState(list, grade);
    ID3D12GraphicsCommandList_SetComputeRootSignature(list, root);
    ID3D12GraphicsCommandList_SetComputeRootDescriptorTable(list, ROOT_READ, on_gpu(SLOT_SCENE));
    ID3D12GraphicsCommandList_SetComputeRootDescriptorTable(list, ROOT_STORED, on_gpu(SLOT_GRADED_STORED));
    ID3D12GraphicsCommandList_Dispatch(list, (size.width + 7) / 8, (size.height + 7) / 8, 1);
}

static void draw_scene(const struct frame *frame, struct target *back)
{
    struct size size = scene_size();
    begin_pass(&scene, &depths, size);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list, scene.view, frame->background, 0, NULL);
    ID3D12GraphicsCommandList_ClearDepthStencilView(list, depths.view, D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, NULL);
    ID3D12GraphicsCommandList_SetPipelineState(list, paint_world);
    for (int box = 0; box < BOXES; box++)
        draw(box, box_constants(frame, box), BOX_VERTICES);

    bool grades = switched_on("compute");
    if (grades)
        grade_scene(size);
    transition(grades ? &graded : &scene, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
    begin_pass(back, NULL, window_size());
    ID3D12GraphicsCommandList_SetPipelineState(list, tone_map);
    ID3D12GraphicsCommandList_SetGraphicsRootDescriptorTable(list, ROOT_READ,
                                                             on_gpu(grades ? SLOT_GRADED : SLOT_SCENE));
    ID3D12GraphicsCommandList_DrawInstanced(list, 3, 1, 0, 0);
}

static void record(const struct frame *frame, struct target *back)
{
    D3D12_VERTEX_BUFFER_VIEW vertices = {upload_address + offsetof(struct upload, vertices), sizeof upload->vertices,
                                         sizeof(struct vertex)};
    ID3D12GraphicsCommandList_SetDescriptorHeaps(list, 1, &descriptors.heap);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, root);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D12GraphicsCommandList_IASetVertexBuffers(list, 0, 1, &vertices);
    if (frame->has_world) {
        draw_scene(frame, back);
    } else {
        begin_pass(back, NULL, window_size());
        ID3D12GraphicsCommandList_ClearRenderTargetView(list, back->view, frame->background, 0, NULL);
    }
    if (frame->has_hud) {
        ID3D12GraphicsCommandList_SetPipelineState(list, paint_hud);
        draw(BOXES, hud_constants(), HUD_VERTICES);
    }
    transition(back, D3D12_RESOURCE_STATE_PRESENT);
}

static void submit(void)
{
    CHECK(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
}

static void wait_for_queue(void)
{
    static ID3D12Fence *fence;
    static UINT64 value;
    if (!fence)
        CHECK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence));
    CHECK(ID3D12CommandQueue_Signal(queue, fence, ++value));
    CHECK(ID3D12Fence_SetEventOnCompletion(fence, value, NULL));
}

static void submit_and_read_back(const struct frame *frame, struct target *back)
{
    struct size size = window_size();
    UINT pitch = (size.width * 4 + D3D12_TEXTURE_DATA_PITCH_ALIGNMENT - 1) & -D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
    ID3D12Resource *buffer =
        create_buffer(D3D12_HEAP_TYPE_READBACK, (size_t)pitch * size.height, D3D12_RESOURCE_STATE_COPY_DEST);
    D3D12_TEXTURE_COPY_LOCATION to = {buffer, D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
                                      .PlacedFootprint.Footprint = {BACK_FORMAT, size.width, size.height, 1, pitch}};
    transition(back, D3D12_RESOURCE_STATE_COPY_SOURCE);
    ID3D12GraphicsCommandList_CopyTextureRegion(list, &to, 0, 0, 0, &(D3D12_TEXTURE_COPY_LOCATION){back->resource},
                                                NULL);
    submit();
    wait_for_queue();
    void *rows;
    CHECK(ID3D12Resource_Map(buffer, 0, NULL, &rows));
    save_truth(frame, rows, pitch);
    ID3D12Resource_Release(buffer);
}

static IDXGISwapChain3 *create_swapchain(void)
{
    IDXGIFactory2 *factory;
    IDXGISwapChain1 *older;
    IDXGISwapChain3 *swapchain;
    struct size size = window_size();
    DXGI_SWAP_CHAIN_DESC1 chain = {size.width,   size.height,
                                   BACK_FORMAT,  FALSE,
                                   {1},          DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                   BACK_BUFFERS, .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
    CHECK(CreateDXGIFactory1(&IID_IDXGIFactory2, (void **)&factory));
    CHECK(IDXGIFactory2_CreateSwapChainForHwnd(factory, (IUnknown *)queue, open_window(size), &chain, NULL, NULL,
                                               &older));
    CHECK(IDXGISwapChain1_QueryInterface(older, &IID_IDXGISwapChain3, (void **)&swapchain));
    return swapchain;
}

int main(void)
{
    check_switches(" compute tables upscaled ");
    const D3D12_COMMAND_LIST_TYPE direct = D3D12_COMMAND_LIST_TYPE_DIRECT;
    ID3D12CommandAllocator *allocator;
    CHECK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    CHECK(ID3D12Device_CreateCommandQueue(device, &(D3D12_COMMAND_QUEUE_DESC){direct}, &IID_ID3D12CommandQueue,
                                          (void **)&queue));
    CHECK(ID3D12Device_CreateCommandAllocator(device, direct, &IID_ID3D12CommandAllocator, (void **)&allocator));
    CHECK(ID3D12Device_CreateCommandList(device, 0, direct, allocator, NULL, &IID_ID3D12GraphicsCommandList,
                                         (void **)&list));
    IDXGISwapChain3 *swapchain = create_swapchain();
    descriptors =
        create_heap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, SLOT_COUNT, D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE);
    create_targets(swapchain);
    create_upload();
    create_root_signature();
    create_pipelines();

    for (struct frame frame; next_frame(&frame);) {
        struct target *back = &backs[IDXGISwapChain3_GetCurrentBackBufferIndex(swapchain)];
        record(&frame, back);
        if (frame.truth) {
            submit_and_read_back(&frame, back);
        } else {
            submit();
            CHECK(IDXGISwapChain3_Present(swapchain, 1, 0));
            wait_for_queue();
        }
        CHECK(ID3D12CommandAllocator_Reset(allocator));
        CHECK(ID3D12GraphicsCommandList_Reset(list, allocator, NULL));
    }
    return 0;
}
