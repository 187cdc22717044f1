/* Compiles the entry points of engine.hlsl, which lies in the current folder. */
#pragma once

#include "frames.h"

#include <d3dcompiler.h>

/* As in engine.hlsl. */
struct constants {
    struct matrix world, view, projection, from_clip;
};

struct bytecode {
    const void *bytes;
    size_t size;
};

static inline struct constants box_constants(const struct frame *frame, int box)
{
    return (struct constants){box_place(box, frame->time), frame->view, frame->projection, frame->from_clip};
}

static inline struct constants hud_constants(void)
{
    return (struct constants){identity, identity, from_hud_units};
}

static inline struct bytecode compile(const char *entry, const char *profile)
{
    ID3DBlob *code, *errors = NULL;
    const D3D_SHADER_MACRO macros[] = {{"MODEL", strstr(profile, "_5_") ? "5" : "3"}, {NULL}};
    HRESULT compiled = D3DCompileFromFile(L"engine.hlsl", macros, NULL, entry, profile, 0, 0, &code, &errors);
    if (errors)
        fprintf(stderr, "%s\n", (const char *)errors->lpVtbl->GetBufferPointer(errors));
    CHECK(compiled);
    return (struct bytecode){code->lpVtbl->GetBufferPointer(code), code->lpVtbl->GetBufferSize(code)};
}
