#include "vulkan/object/buffer.h"

#include "vulkan/core/give_up.h"
#include "vulkan/object/image_memory.h"

#include <stdlib.h>
#include <string.h>

struct memory {
    VkDeviceMemory handle;
    VkDeviceSize size;
    enum shadow_access access;
    bool kept_mapped; /* all of it stays mapped, and the game's maps are served from that */
    bool placed;      /* the game chose where it is mapped */
    char *mapped;
    VkDeviceSize mapped_offset, mapped_size;
};

struct buffer {
    VkBuffer handle;
    VkDeviceSize size;
    VkBufferUsageFlags2 usage;
    VkDeviceMemory memory;
    VkDeviceSize memory_offset;
    _Atomic VkDeviceAddress address; /* any thread may ask for it */
    struct buffer *next_addressed, **addressed_link;
    struct shadow_buffer shadow;
};

bool buffer_may_hold_uniforms(const struct device *device, VkBuffer handle)
{
    const struct buffer *buffer = OBJECT_GET(device, OBJECT_BUFFER, handle);
    const VkBufferUsageFlags2 read = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    if (!buffer)
        return false;
    /* It may pass them on to another. Games let meshes be copied too, but only to move them. */
    bool relays = buffer->usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT && !buffer->shadow.holds_geometry;
    return buffer->usage & read || relays;
}

static bool inside(VkDeviceSize offset, VkDeviceSize size, VkDeviceSize start, VkDeviceSize length)
{
    return offset >= start && size <= length && offset - start <= length - size;
}

static bool read_memory(struct device *device, const struct buffer *buffer, VkDeviceSize offset, void *bytes,
                        size_t size)
{
    struct memory *memory = buffer ? OBJECT_GET(device, OBJECT_MEMORY, buffer->memory) : NULL;
    if (!memory || memory->access == SHADOW_DEVICE_ONLY || !inside(offset, size, 0, buffer->size))
        return false;
    /* Many games map, write and unmap for each frame. */
    if (!memory->mapped) {
        void *mapped;
        if (device->vk.MapMemory(device->handle, memory->handle, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS)
            return false;
        *memory = (struct memory){memory->handle, memory->size, memory->access, true, false, mapped, 0, memory->size};
    }
    offset += buffer->memory_offset;
    if (!inside(offset, size, memory->mapped_offset, memory->mapped_size))
        return false;
    memcpy(bytes, memory->mapped + (offset - memory->mapped_offset), size);
    return true;
}

static struct shadow_buffer *find_for_shadow(void *context, uint64_t key)
{
    const struct device *device = context;
    struct buffer *buffer = OBJECT_GET(device, OBJECT_BUFFER, key);
    return buffer ? &buffer->shadow : NULL;
}

static bool read_for_shadow(void *context, const struct shadow_buffer *buffer, uint64_t offset, void *bytes,
                            size_t size)
{
    struct device *device = context;
    return read_memory(device, OBJECT_GET(device, OBJECT_BUFFER, buffer->handle), offset, bytes, size);
}

struct shadow *buffer_create_shadow(struct device *device)
{
    return shadow_create((struct shadow_host){find_for_shadow, read_for_shadow, device});
}

void buffer_note_upload(struct device *device, const struct upload *upload, uint64_t frame)
{
    shadow_note_upload(device->shadow, upload, frame);
}

bool buffer_read(struct device *device, VkBuffer handle, VkDeviceSize offset, void *bytes, size_t size, uint64_t frame)
{
    struct buffer *buffer = OBJECT_GET(device, OBJECT_BUFFER, handle);
    if (!buffer || !buffer->shadow.newest)
        return read_memory(device, buffer, offset, bytes, size);
    enum shadow_result result = shadow_read(device->shadow, &buffer->shadow, offset, bytes, size, frame);
    if (result == SHADOW_NOT_KEPT)
        give_up(NO_SHADER, "the game uploads more than can be followed, so some draws' matrices are not known until "
                           "they are uploaded again; the camera is taken from the other draws");
    return result == SHADOW_READ;
}

static void unlink_addressed(struct buffer *buffer)
{
    if (!buffer->addressed_link)
        return;
    *buffer->addressed_link = buffer->next_addressed;
    if (buffer->next_addressed)
        buffer->next_addressed->addressed_link = buffer->addressed_link;
}

/* The few buffers that hold cameras stay at the front. */
static void put_first(struct objects *objects, struct buffer *buffer)
{
    unlink_addressed(buffer);
    buffer->next_addressed = objects->addressed_buffers;
    if (buffer->next_addressed)
        buffer->next_addressed->addressed_link = &buffer->next_addressed;
    buffer->addressed_link = &objects->addressed_buffers;
    objects->addressed_buffers = buffer;
}

VkBuffer buffer_at_address(struct device *device, VkDeviceAddress address, VkDeviceSize *offset)
{
    for (struct buffer *buffer = device->objects->addressed_buffers; buffer; buffer = buffer->next_addressed) {
        if (inside(address, 1, buffer->address, buffer->size)) {
            put_first(device->objects, buffer);
            *offset = address - buffer->address;
            return buffer->handle;
        }
    }
    return VK_NULL_HANDLE;
}

struct buffer_window buffer_keep_open(struct device *device, VkDeviceAddress address)
{
    struct buffer_window window = {0};
    VkDeviceSize offset = 0;
    pthread_mutex_lock(&device->objects->buffer_lock);
    const struct buffer *buffer = OBJECT_GET(device, OBJECT_BUFFER, buffer_at_address(device, address, &offset));
    struct memory *memory = buffer && !buffer->shadow.newest ? OBJECT_GET(device, OBJECT_MEMORY, buffer->memory) : NULL;
    if (memory && memory->mapped && !memory->placed && memory->mapped_size == memory->size) {
        memory->kept_mapped = true;
        window = (struct buffer_window){memory->mapped + buffer->memory_offset + offset, buffer->size - offset};
    }
    pthread_mutex_unlock(&device->objects->buffer_lock);
    return window;
}

static enum shadow_access access_to(VkMemoryPropertyFlags flags)
{
    if (!(flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        return SHADOW_DEVICE_ONLY;
    return flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT ? SHADOW_CACHED : SHADOW_UNCACHED;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                                           const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    struct device *device = device_of(handle);
    VkMemoryAllocateInfo real = *info;
    VkResult result = image_memory_allocate(device, &real, allocator, made);
    VkMemoryPropertyFlags flags = device->memory.memoryTypes[info->memoryTypeIndex].propertyFlags;
    /* Without a record its contents are merely unknown. */
    if (result == VK_SUCCESS)
        object_keep(device, OBJECT_MEMORY, KEY(*made),
                    NEW_RECORD(struct memory, *made, real.allocationSize, access_to(flags)));
    return result;
}

static VKAPI_ATTR void VKAPI_CALL layer_FreeMemory(VkDevice handle, VkDeviceMemory memory,
                                                   const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    image_memory_forget(device, memory);
    pthread_mutex_lock(&device->objects->buffer_lock);
    free(OBJECT_TAKE(device, OBJECT_MEMORY, memory));
    pthread_mutex_unlock(&device->objects->buffer_lock);
    device->vk.FreeMemory(handle, memory, allocator);
}

static VkResult map_locked(struct device *device, const VkMemoryMapInfo *info, void **data)
{
    struct memory *memory = OBJECT_GET(device, OBJECT_MEMORY, info->memory);
    if (memory && memory->kept_mapped) {
        if (!info->flags) {
            *data = memory->mapped + info->offset;
            return VK_SUCCESS;
        }
        /* Wine places a 32-bit game's mappings itself. */
        device->vk.UnmapMemory(device->handle, info->memory);
        memory->kept_mapped = false;
        memory->mapped = NULL;
    }
    VkResult result =
        info->pNext ? device->vk.MapMemory2(device->handle, info, data)
                    : device->vk.MapMemory(device->handle, info->memory, info->offset, info->size, info->flags, data);
    if (result == VK_SUCCESS && memory) {
        memory->mapped = *data;
        memory->placed = info->flags;
        memory->mapped_offset = info->offset;
        memory->mapped_size = MIN(info->size, memory->size - info->offset);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_MapMemory2(VkDevice handle, const VkMemoryMapInfo *info, void **data)
{
    struct device *device = device_of(handle);
    pthread_mutex_lock(&device->objects->buffer_lock);
    VkResult result = map_locked(device, info, data);
    pthread_mutex_unlock(&device->objects->buffer_lock);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_MapMemory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset,
                                                      VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
    VkMemoryMapInfo info = {VK_STRUCTURE_TYPE_MEMORY_MAP_INFO, NULL, flags, memory, offset, size};
    return layer_MapMemory2(handle, &info, data);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_UnmapMemory2(VkDevice handle, const VkMemoryUnmapInfo *info)
{
    struct device *device = device_of(handle);
    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&device->objects->buffer_lock);
    struct memory *memory = OBJECT_GET(device, OBJECT_MEMORY, info->memory);
    if (!memory || !memory->kept_mapped) {
        if (info->flags)
            result = device->vk.UnmapMemory2(handle, info);
        else
            device->vk.UnmapMemory(handle, info->memory);
        if (memory)
            memory->mapped = NULL;
    }
    pthread_mutex_unlock(&device->objects->buffer_lock);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL layer_UnmapMemory(VkDevice handle, VkDeviceMemory memory)
{
    layer_UnmapMemory2(handle, &(VkMemoryUnmapInfo){VK_STRUCTURE_TYPE_MEMORY_UNMAP_INFO, NULL, 0, memory});
}

/* The counts of a dispatch that runs for each eye are copied out of its buffer, and so is what a copy of queries may
 * have to leave as it was. Returns the game's usage. */
static VkBufferUsageFlags2 extend_usage(VkBufferCreateInfo *info, struct arena *arena)
{
    const VkStructureType wide_type = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO;
    VkBufferUsageFlags2CreateInfo *wide = chain_find(info->pNext, wide_type);
    VkBufferUsageFlags2 usage = wide ? wide->usage : info->usage;
    if (!(usage & (VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)))
        return usage;
    info->usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    if (wide && (wide = chain_find(info->pNext = chain_copy(arena, info->pNext), wide_type)))
        wide->usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    return usage;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator, VkBuffer *made)
{
    struct device *device = device_of(handle);
    struct arena arena = {0};
    VkBufferCreateInfo real = *info;
    VkBufferUsageFlags2 usage = extend_usage(&real, &arena);
    VkResult result =
        arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : device->vk.CreateBuffer(handle, &real, allocator, made);
    arena_finish(&arena);
    if (result != VK_SUCCESS)
        return result;
    struct shadow_buffer shadow = {
        .handle = KEY(*made),
        .size = info->size,
        .holds_geometry = usage & (VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT),
        .shaders_write = usage & (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                                  VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT),
    };
    object_keep(device, OBJECT_BUFFER, KEY(*made),
                NEW_RECORD(struct buffer, *made, info->size, usage, .shadow = shadow));
    return result;
}

static VKAPI_ATTR void VKAPI_CALL layer_GetDeviceBufferMemoryRequirements(VkDevice handle,
                                                                          const VkDeviceBufferMemoryRequirements *asked,
                                                                          VkMemoryRequirements2 *needs)
{
    struct arena arena = {0};
    VkBufferCreateInfo real = *asked->pCreateInfo;
    extend_usage(&real, &arena);
    VkDeviceBufferMemoryRequirements info = {asked->sType, asked->pNext, arena.failed ? asked->pCreateInfo : &real};
    device_of(handle)->vk.GetDeviceBufferMemoryRequirements(handle, &info, needs);
    arena_finish(&arena);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyBuffer(VkDevice handle, VkBuffer buffer,
                                                      const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    pthread_mutex_lock(&device->objects->buffer_lock);
    struct buffer *record = OBJECT_TAKE(device, OBJECT_BUFFER, buffer);
    if (record) {
        unlink_addressed(record);
        shadow_forget(device->shadow, &record->shadow);
    }
    pthread_mutex_unlock(&device->objects->buffer_lock);
    free(record);
    device->vk.DestroyBuffer(handle, buffer, allocator);
}

static void note_binding(struct device *device, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset)
{
    struct buffer *buffer = OBJECT_GET(device, OBJECT_BUFFER, handle);
    const struct memory *record = OBJECT_GET(device, OBJECT_MEMORY, memory);
    if (buffer) {
        buffer->shadow.access = record ? record->access : SHADOW_DEVICE_ONLY;
        buffer->memory = memory;
        buffer->memory_offset = offset;
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                                                             VkDeviceSize offset)
{
    struct device *device = device_of(handle);
    note_binding(device, buffer, memory, offset);
    return device->vk.BindBufferMemory(handle, buffer, memory, offset);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_BindBufferMemory2(VkDevice handle, uint32_t count,
                                                              const VkBindBufferMemoryInfo *infos)
{
    struct device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        note_binding(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return device->vk.BindBufferMemory2(handle, count, infos);
}

static VKAPI_ATTR VkDeviceAddress VKAPI_CALL layer_GetBufferDeviceAddress(VkDevice handle,
                                                                          const VkBufferDeviceAddressInfo *info)
{
    struct device *device = device_of(handle);
    VkDeviceAddress address = device->vk.GetBufferDeviceAddress(handle, info);
    struct buffer *buffer = OBJECT_GET(device, OBJECT_BUFFER, info->buffer);
    if (buffer && !buffer->address) {
        pthread_mutex_lock(&device->objects->buffer_lock);
        buffer->address = address;
        put_first(device->objects, buffer);
        pthread_mutex_unlock(&device->objects->buffer_lock);
    }
    return address;
}

const struct entry_point buffer_entry_points[] = {ENTRY_POINT(AllocateMemory),
                                                  ENTRY_POINT(FreeMemory),
                                                  ENTRY_POINT(MapMemory),
                                                  ENTRY_POINT(MapMemory2),
                                                  ENTRY_POINT(UnmapMemory),
                                                  ENTRY_POINT(UnmapMemory2),
                                                  ENTRY_POINT(CreateBuffer),
                                                  ENTRY_POINT(GetDeviceBufferMemoryRequirements),
                                                  ENTRY_POINT(DestroyBuffer),
                                                  ENTRY_POINT(BindBufferMemory),
                                                  ENTRY_POINT(BindBufferMemory2),
                                                  ENTRY_POINT(GetBufferDeviceAddress),
                                                  {0}};
