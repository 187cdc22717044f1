/* A shadow of what the game's transfer commands put in buffers, so that uniforms can be read as the GPU will see them,
 * even from memory that the CPU cannot map. No Vulkan calls, and no allocation after shadow_create. The caller keeps
 * two threads from using one shadow at once.
 *
 * Games upload far more than can be kept, and staging memory is slow to read. So there are two stores, of fixed size:
 * a journal of the newest uploads, whose sources are read only on demand, and a cache of pages. An upload is copied to
 * pages as it is submitted where those have just been read, or while an allowance lasts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What it takes to read a buffer's own memory. */
enum shadow_access {
    SHADOW_DEVICE_ONLY,
    SHADOW_UNCACHED,
    SHADOW_CACHED,
};

struct shadow_allowance {
    uint64_t spent; /* in bytes of uncached memory, less what the frames since have given back */
    uint64_t frame;
};

/* The caller keeps one for each buffer. It sets the first five fields, and starts the rest at zero. */
struct shadow_buffer {
    uint64_t handle, size;
    enum shadow_access access;
    bool holds_geometry; /* it may be a vertex or an index buffer */
    bool shaders_write;  /* it may be a storage buffer */

    bool has_gaps;   /* something that was uploaded to it was not kept */
    uint64_t id;     /* unlike a handle, never used again; 0 until one is needed */
    uint64_t newest; /* the number of the last upload to it, or 0 */
    struct shadow_allowance allowance;
};

struct shadow_host {
    /* NULL if the buffer has been destroyed. */
    struct shadow_buffer *(*find)(void *context, uint64_t handle);
    /* Reads the memory of a buffer that is not SHADOW_DEVICE_ONLY. */
    bool (*read)(void *context, const struct shadow_buffer *buffer, uint64_t offset, void *bytes, size_t size);
    void *context;
};

struct upload {
    enum {
        UPLOAD_COPY,
        UPLOAD_UPDATE,
        UPLOAD_FILL,
    } kind;
    uint32_t word;           /* of a fill */
    uint64_t target, source; /* handles; only a copy has a source */
    uint64_t target_offset, source_offset;
    uint64_t size;     /* it is cut at the target's end */
    const void *bytes; /* of an update */
};

enum shadow_result {
    SHADOW_READ,
    SHADOW_UNKNOWN,  /* no upload brought the bytes, so perhaps a shader writes them */
    SHADOW_NOT_KEPT, /* they may have been in an upload that there was no time or room for */
};

struct shadow;

struct shadow *shadow_create(struct shadow_host host);
void shadow_destroy(struct shadow *shadow);

/* Call it as the upload is submitted. `frame` never falls. */
void shadow_note_upload(struct shadow *shadow, const struct upload *upload, uint64_t frame);
enum shadow_result shadow_read(struct shadow *shadow, struct shadow_buffer *buffer, uint64_t offset, void *bytes,
                               size_t size, uint64_t frame);
/* Frees the pages of a buffer that is being destroyed. */
void shadow_forget(struct shadow *shadow, const struct shadow_buffer *buffer);
