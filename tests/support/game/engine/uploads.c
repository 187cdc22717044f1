/* Uniforms in device memory that are uploaded apart from the frame's commands. Each upload is waited for, and its
 * staging memory is then used for something else. */
#include "engine/engine.h"

#include <string.h>

#define REGION_BYTES 48 /* so that a frame has over a thousand, and each matrix lies in two */
#define BLOCK_BYTES 2048
#define MAX_REGIONS (sizeof(struct uniforms) / REGION_BYTES + 1)

static struct {
    struct buffer staging, relay;
    VkBufferCopy *regions;
    char *uploaded[MAX_SLOTS]; /* what the device has; NULL before the first upload */
} state;

bool uploads_are_apart(void)
{
    return chosen("memory", "regions") || chosen("memory", "changes") || chosen("memory", "relayed") ||
           chosen("memory", "patched");
}

void uploads_init(void)
{
    state.staging = buffer_create(sizeof(struct uniforms), VK_BUFFER_USAGE_TRANSFER_SRC_BIT, true);
    state.relay = buffer_create(sizeof(struct uniforms),
                                VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, false);
    state.regions = gpu_calloc(MAX_REGIONS, sizeof *state.regions);
}

static void after_transfer(VkCommandBuffer commands)
{
    memory_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

/* Returns how many bytes it staged. `uploaded` is NULL to copy all. */
static size_t copy_pieces(VkCommandBuffer commands, VkDeviceSize base, size_t size, size_t piece, const char *uploaded)
{
    const char *now = (const char *)&graph.uniforms;
    uint32_t count = 0;
    size_t staged = 0;
    for (size_t at = 0; at < size; at += piece) {
        size_t length = MIN(piece, size - at);
        if (uploaded && !memcmp(uploaded + at, now + at, length))
            continue;
        memcpy(state.staging.bytes + staged, now + at, length);
        state.regions[count++] = (VkBufferCopy){staged, base + at, length};
        staged += length;
    }
    if (!count)
        return 0;
    VkBuffer source = state.staging.handle;
    if (chosen("memory", "relayed")) {
        vkCmdCopyBuffer(commands, source, state.relay.handle, 1, &(VkBufferCopy){.size = staged});
        after_transfer(commands);
        source = state.relay.handle;
    }
    vkCmdCopyBuffer(commands, source, graph.uniform_buffer.handle, count, state.regions);
    return staged;
}

static void update_changed_words(VkCommandBuffer commands, VkDeviceSize base, size_t size, const char *uploaded)
{
    const char *now = (const char *)&graph.uniforms;
    for (size_t at = 0; at < size; at += sizeof(uint32_t))
        if (memcmp(uploaded + at, now + at, sizeof(uint32_t)) != 0)
            vkCmdUpdateBuffer(commands, graph.uniform_buffer.handle, base + at, sizeof(uint32_t), now + at);
}

void uploads_submit(uint32_t slot, size_t size)
{
    VkDeviceSize base = slot * sizeof(struct uniforms);
    bool is_first = !state.uploaded[slot];
    if (is_first)
        state.uploaded[slot] = gpu_calloc(1, sizeof(struct uniforms));
    VkCommandBuffer commands = gpu_once_begin();
    size_t staged = 0;
    if (chosen("memory", "patched")) {
        if (is_first) {
            vkCmdFillBuffer(commands, graph.uniform_buffer.handle, base, size, 0);
            after_transfer(commands);
        }
        update_changed_words(commands, base, size, state.uploaded[slot]);
    } else if (chosen("memory", "regions")) {
        staged = copy_pieces(commands, base, size, REGION_BYTES, NULL);
    } else {
        staged = copy_pieces(commands, base, size, BLOCK_BYTES, is_first ? NULL : state.uploaded[slot]);
    }
    after_transfer(commands);
    gpu_once_end(commands);
    memcpy(state.uploaded[slot], &graph.uniforms, size);
    memset(state.staging.bytes, 0x3f, staged);
}
