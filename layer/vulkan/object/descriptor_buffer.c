#include "vulkan/object/descriptor_buffer.h"

#include "vulkan/core/give_up.h"
#include "vulkan/object/image.h"
#include "vulkan/object/sampler.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A buffer's address usually stands in its descriptor as a field of bits, at least from the 64-byte multiples up. */
#define ADDRESS_SHIFT 6
#define ADDRESS_BITS 42
#define ADDRESS_FIELD ((((uint64_t)1 << ADDRESS_BITS) - 1) << ADDRESS_SHIFT)
#define PROOFS_NEEDED 64
#define MOST_REFUTATIONS 8

/* What is known of where that field is. It is one word, so that threads can learn side by side. */
struct address_field {
    uint16_t first_bit;
    uint16_t top;  /* the bits of addresses above the field */
    uint16_t last; /* a few bits of the last proof's address: the same one again proves nothing */
    uint8_t proofs, refutations;
};

#define BUFFER_DESCRIPTORS ((size_t)1 << 16)
struct buffer_descriptors {
    _Atomic struct address_field fields[2]; /* of uniform and of storage buffers */
    /* For the rest. Engines describe a new uniform range for each draw, so the newest overwrites. */
    struct hashed_address {
        _Atomic uint64_t check; /* the hash, xor the address: a torn entry matches nothing */
        _Atomic uint64_t address;
    } hashed[BUFFER_DESCRIPTORS];
};

bool descriptor_buffer_init(struct device *device)
{
    struct objects *objects = device->objects;
    device->own.descriptor_sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT;
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              &device->own.descriptor_sizes};
    device->instance->vk.GetPhysicalDeviceProperties2(device->physical, &properties);
    objects->buffer_descriptors = calloc(1, sizeof *objects->buffer_descriptors);
    return objects->buffer_descriptors != NULL;
}

size_t descriptor_buffer_size(const struct device *device, VkDescriptorType type)
{
    const VkPhysicalDeviceDescriptorBufferPropertiesEXT *sizes = &device->own.descriptor_sizes;
    bool robust = device->has_robust_buffers;
    switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
        return sizes->samplerDescriptorSize;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
        return sizes->combinedImageSamplerDescriptorSize;
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
        return sizes->sampledImageDescriptorSize;
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
        return sizes->storageImageDescriptorSize;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
        return robust ? sizes->robustUniformBufferDescriptorSize : sizes->uniformBufferDescriptorSize;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
        return robust ? sizes->robustStorageBufferDescriptorSize : sizes->storageBufferDescriptorSize;
    default:
        return 0;
    }
}

static size_t size_of_any(const struct device *device, VkDescriptorType type)
{
    const VkPhysicalDeviceDescriptorBufferPropertiesEXT *sizes = &device->own.descriptor_sizes;
    bool robust = device->has_robust_buffers;
    switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
        return robust ? sizes->robustUniformTexelBufferDescriptorSize : sizes->uniformTexelBufferDescriptorSize;
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return robust ? sizes->robustStorageTexelBufferDescriptorSize : sizes->storageTexelBufferDescriptorSize;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        return sizes->inputAttachmentDescriptorSize;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
        return sizes->accelerationStructureDescriptorSize;
    default:
        return descriptor_buffer_size(device, type);
    }
}

uint32_t descriptor_buffer_mutable_stride(const struct device *device, const VkMutableDescriptorTypeListEXT *list)
{
    size_t stride = 0;
    for (uint32_t i = 0; i < list->descriptorTypeCount; i++)
        stride = MAX(stride, size_of_any(device, list->pDescriptorTypes[i]));
    return (uint32_t)stride;
}

static _Atomic struct address_field *field_of(const struct device *device, VkDescriptorType type)
{
    return &device->objects->buffer_descriptors->fields[type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER];
}

static uint64_t read_field(struct address_field field, const void *bytes, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)bytes + field.first_bit / 8, MIN(sizeof bits, size - field.first_bit / 8));
    bits = bits >> field.first_bit % 8 << ADDRESS_SHIFT & ADDRESS_FIELD;
    return bits ? (uint64_t)field.top << (ADDRESS_SHIFT + ADDRESS_BITS) | bits : 0;
}

static bool field_can_hold(struct address_field field, uint64_t address)
{
    return (address & ~ADDRESS_FIELD) == (uint64_t)field.top << (ADDRESS_SHIFT + ADDRESS_BITS);
}

static void learn_field(_Atomic struct address_field *known, uint64_t address, const void *bytes, size_t size)
{
    struct address_field field = atomic_load_explicit(known, memory_order_relaxed);
    uint16_t digest = (uint16_t)(address >> ADDRESS_SHIFT);
    if (field.proofs == PROOFS_NEEDED || field.refutations == MOST_REFUTATIONS || digest == field.last ||
        address % (1u << ADDRESS_SHIFT))
        return;
    if (read_field(field, bytes, size) != address) {
        field = (struct address_field){.top = address >> (ADDRESS_SHIFT + ADDRESS_BITS),
                                       .refutations = field.refutations + 1};
        while (field.first_bit + 1u + ADDRESS_BITS <= 8 * size && read_field(field, bytes, size) != address)
            field.first_bit++;
    }
    field.last = digest;
    field.proofs++;
    atomic_store_explicit(known, field, memory_order_relaxed);
}

struct descriptor descriptor_buffer_find(const struct device *device, VkDescriptorType type, const void *bytes)
{
    size_t size = descriptor_buffer_size(device, type);
    uint64_t hash = XXH3_64bits(bytes, size);
    if (!descriptor_is_buffer(type)) {
        const struct view_description *image = OBJECT_GET(device, OBJECT_IMAGE_DESCRIPTOR, hash);
        bool in_pixels = descriptor_has_sampler(type) && OBJECT_GET(device, OBJECT_PIXEL_SAMPLER_DESCRIPTOR, hash);
        return (struct descriptor){image ? image->view : 0, in_pixels ? SOME_PIXEL_SAMPLER : 0};
    }
    const struct hashed_address *hashed = &device->objects->buffer_descriptors->hashed[hash % BUFFER_DESCRIPTORS];
    uint64_t address = hashed->address;
    if ((hashed->check ^ address) == hash)
        return (struct descriptor){address};
    struct address_field field = *field_of(device, type);
    return (struct descriptor){field.proofs == PROOFS_NEEDED ? read_field(field, bytes, size) : 0};
}

static void describe_buffer(struct device *device, const VkDescriptorGetInfoEXT *info, const void *bytes, size_t size)
{
    uint64_t hash = XXH3_64bits(bytes, size), address = info->data.pUniformBuffer->address;
    struct hashed_address *hashed = &device->objects->buffer_descriptors->hashed[hash % BUFFER_DESCRIPTORS];
    atomic_store_explicit(&hashed->address, address, memory_order_relaxed);
    atomic_store_explicit(&hashed->check, address ^ hash, memory_order_relaxed);
    learn_field(field_of(device, info->type), address, bytes, size);
}

/* With objects->lock held. The bytes go on naming any other view that has them. */
static void forget_description(struct device *device, struct view_description *gone)
{
    struct view_description *newer = OBJECT_GET(device, OBJECT_IMAGE_DESCRIPTOR, gone->hash);
    if (newer == gone && gone->older)
        OBJECT_PUT(device, OBJECT_IMAGE_DESCRIPTOR, gone->hash, gone->older);
    else if (newer == gone)
        OBJECT_TAKE(device, OBJECT_IMAGE_DESCRIPTOR, gone->hash);
    for (; newer; newer = newer->older)
        if (newer->older == gone)
            newer->older = gone->older;
}

void descriptor_buffer_forget_view(struct device *device, struct image_view *view)
{
    if (!view->descriptions[0].hash)
        return;
    pthread_mutex_lock(&device->objects->lock);
    for (size_t i = 0; i < COUNT_OF(view->descriptions); i++)
        forget_description(device, &view->descriptions[i]);
    pthread_mutex_unlock(&device->objects->lock);
}

static bool is_described_so(const struct image_view *view, uint64_t hash)
{
    for (size_t i = 0; i < COUNT_OF(view->descriptions); i++)
        if (view->descriptions[i].hash == hash)
            return true;
    return false;
}

/* On RADV and lavapipe, like views of the same memory have the same bytes. Those name the newest. */
static void describe_image(struct device *device, uint64_t hash, uint64_t handle)
{
    struct image_view *view = OBJECT_GET(device, OBJECT_VIEW, handle);
    if (is_described_so(view, hash))
        return;
    pthread_mutex_lock(&device->objects->lock);
    if (!is_described_so(view, hash)) {
        if (view->description_count == COUNT_OF(view->descriptions))
            give_up(NO_SHADER, "a target is put in descriptor buffers with more than 4 samplers or layouts, and a draw "
                               "that uses the oldest is not seen to read it");
        struct view_description *added = &view->descriptions[view->description_count++ % COUNT_OF(view->descriptions)];
        forget_description(device, added);
        added->view = handle;
        added->older = OBJECT_GET(device, OBJECT_IMAGE_DESCRIPTOR, hash);
        OBJECT_PUT(device, OBJECT_IMAGE_DESCRIPTOR, hash, added);
        /* Last, as it lets another thread go on to use the bytes. */
        added->hash = hash;
    }
    pthread_mutex_unlock(&device->objects->lock);
}

static bool may_have_pixel_sampler(const VkDescriptorGetInfoEXT *info)
{
    return pixel_samplers_may_exist() && descriptor_has_sampler(info->type);
}

static bool is_followed_image(const struct device *device, const VkDescriptorGetInfoEXT *info)
{
    if (info->type == VK_DESCRIPTOR_TYPE_SAMPLER)
        return false;
    uint64_t view = KEY(info->data.pSampledImage->imageView);
    return view_may_hold_scene(device, view) || (views_of_textures_are_kept() && OBJECT_GET(device, OBJECT_VIEW, view));
}

/* A driver may give the bytes of a destroyed sampler to a new one, so other samplers take the mark away. */
static void describe_sampler(struct device *device, uint64_t hash, const VkDescriptorGetInfoEXT *info)
{
    bool alone = info->type == VK_DESCRIPTOR_TYPE_SAMPLER;
    bool in_pixels =
        sampler_is_in_pixels(device, KEY(alone ? *info->data.pSampler : info->data.pSampledImage->sampler));
    if (in_pixels == (OBJECT_GET(device, OBJECT_PIXEL_SAMPLER_DESCRIPTOR, hash) != NULL))
        return;
    pthread_mutex_lock(&device->objects->lock);
    if (in_pixels)
        OBJECT_PUT(device, OBJECT_PIXEL_SAMPLER_DESCRIPTOR, hash, device);
    else
        OBJECT_TAKE(device, OBJECT_PIXEL_SAMPLER_DESCRIPTOR, hash);
    pthread_mutex_unlock(&device->objects->lock);
}

static __attribute__((noinline)) void get_and_keep(struct device *device, const VkDescriptorGetInfoEXT *info,
                                                   size_t size, void *destination)
{
    /* `destination` is usually memory that is very slow to read back. */
    uint64_t bytes[MAX_DESCRIPTOR_BYTES / sizeof(uint64_t)];
    memset(bytes, 0, size);
    device->vk.GetDescriptorEXT(device->handle, info, size, bytes);
    memcpy(destination, bytes, size);
    if (descriptor_is_buffer(info->type)) {
        describe_buffer(device, info, bytes, size);
        return;
    }
    uint64_t hash = XXH3_64bits(bytes, size);
    if (may_have_pixel_sampler(info))
        describe_sampler(device, hash, info);
    if (is_followed_image(device, info))
        describe_image(device, hash, KEY(info->data.pSampledImage->imageView));
}

static bool needs_keeping(const struct device *device, const VkDescriptorGetInfoEXT *info)
{
    if (descriptor_is_buffer(info->type)) {
        struct address_field field = atomic_load_explicit(field_of(device, info->type), memory_order_relaxed);
        /* Zink gives each unused binding the address 0, which would refute the field. */
        VkDeviceAddress address = info->data.pUniformBuffer->address;
        return address && (field.proofs != PROOFS_NEEDED || !field_can_hold(field, address));
    }
    return may_have_pixel_sampler(info) || is_followed_image(device, info);
}

static VKAPI_ATTR void VKAPI_CALL layer_GetDescriptorEXT(VkDevice handle, const VkDescriptorGetInfoEXT *info,
                                                         size_t size, void *destination)
{
    struct device *device = device_of(handle);
    /* Every member of the union is a pointer, and NULL is a null descriptor. */
    if (size && size <= MAX_DESCRIPTOR_BYTES && size == descriptor_buffer_size(device, info->type) &&
        info->data.pSampledImage && needs_keeping(device, info))
        get_and_keep(device, info, size, destination);
    else
        device->vk.GetDescriptorEXT(handle, info, size, destination);
}

const struct entry_point descriptor_buffer_entry_points[] = {ENTRY_POINT(GetDescriptorEXT), {0}};
