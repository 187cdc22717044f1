#include "vulkan/object/render_pass.h"

#include "vulkan/object/format.h"
#include "vulkan/object/render_pass_upgrade.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct framebuffer_twin {
    struct framebuffer_twin *next;
    uint64_t key;
    VkFramebuffer handle;
};

void render_pass_release(struct device *device, struct render_pass *pass)
{
    if (!pass || --pass->references)
        return;
    device->vk.DestroyRenderPass(device->handle, pass->handle, NULL);
    device->vk.DestroyRenderPass(device->handle, pass->multiview, NULL);
    device->vk.DestroyRenderPass(device->handle, pass->resuming, NULL);
    arena_finish(&pass->arena);
    free(pass);
}

typedef void (*render_pass_edit)(const struct device *device, VkRenderPassCreateInfo2 *info);

/* From an edited copy of the description. `*twin` stays as it is after a failure. */
static VkResult create_twin(struct device *device, const struct render_pass *pass, render_pass_edit edit,
                            VkRenderPass *twin)
{
    struct arena arena = {0};
    VkRenderPassCreateInfo2 *info = DEEP_COPY(&arena, VkRenderPassCreateInfo2, pass->info);
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    VkRenderPass made;
    if (!arena.failed) {
        edit(device, info);
        result = device->vk.CreateRenderPass2(device->handle, info, NULL, &made);
    }
    if (result == VK_SUCCESS)
        *twin = made;
    arena_finish(&arena);
    return result;
}

static VkAttachmentLoadOp resumed_load(VkAttachmentLoadOp op)
{
    return op == VK_ATTACHMENT_LOAD_OP_NONE ? op : VK_ATTACHMENT_LOAD_OP_LOAD;
}

static void make_resuming(const struct device *device, VkRenderPassCreateInfo2 *info)
{
    (void)device;
    for (uint32_t i = 0; i < info->attachmentCount; i++) {
        VkAttachmentDescription2 *attachment = (VkAttachmentDescription2 *)&info->pAttachments[i];
        VkAttachmentDescriptionStencilLayout *stencil =
            chain_find(attachment->pNext, VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT);
        attachment->loadOp = resumed_load(attachment->loadOp);
        attachment->stencilLoadOp = resumed_load(attachment->stencilLoadOp);
        attachment->initialLayout = attachment->finalLayout;
        if (stencil)
            stencil->stencilInitialLayout = stencil->stencilFinalLayout;
    }
}

VkRenderPass render_pass_resuming(struct device *device, struct render_pass *pass)
{
    pthread_mutex_lock(&device->objects->lock);
    if (!pass->resuming)
        create_twin(device, pass, make_resuming, &pass->resuming);
    VkRenderPass resuming = pass->resuming;
    pthread_mutex_unlock(&device->objects->lock);
    return resuming;
}

bool render_pass_discards(const struct render_pass *pass)
{
    for (uint32_t i = 0; i < pass->info->attachmentCount; i++) {
        const VkAttachmentDescription2 *attachment = &pass->info->pAttachments[i];
        VkImageAspectFlags aspects = format_aspects(attachment->format);
        /* Games that have no use for a format's stencil neither load nor clear it. */
        bool uses_stencil =
            aspects & VK_IMAGE_ASPECT_STENCIL_BIT && attachment->stencilLoadOp != VK_ATTACHMENT_LOAD_OP_DONT_CARE;
        if (uses_stencil && attachment->stencilStoreOp == VK_ATTACHMENT_STORE_OP_DONT_CARE)
            return true;
        if (aspects != VK_IMAGE_ASPECT_STENCIL_BIT && attachment->storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE)
            return true;
    }
    return false;
}

static void make_multiview(const struct device *device, VkRenderPassCreateInfo2 *info)
{
    VkSubpassDescription2 *subpasses = (VkSubpassDescription2 *)info->pSubpasses;
    VkSubpassDependency2 *dependencies = (VkSubpassDependency2 *)info->pDependencies;
    for (uint32_t i = 0; i < info->subpassCount; i++)
        subpasses[i].viewMask = device->modes.view_mask;
    for (uint32_t i = 0; i < info->dependencyCount; i++)
        if (dependencies[i].srcSubpass == dependencies[i].dstSubpass)
            dependencies[i].dependencyFlags |= VK_DEPENDENCY_VIEW_LOCAL_BIT;
    info->correlatedViewMaskCount = 1;
    info->pCorrelatedViewMasks = &device->modes.view_mask;
}

/* Compatible passes may differ in unused attachments and in resolves, but not in what the first subpass draws to. */
static uint64_t layered_bit_of(const VkRenderPassCreateInfo2 *info)
{
    const VkSubpassDescription2 *subpass = info->pSubpasses;
    uint64_t hash = info->subpassCount;
    for (uint32_t i = 0; i <= subpass->colorAttachmentCount; i++) {
        const VkAttachmentReference2 *used = i ? &subpass->pColorAttachments[i - 1] : subpass->pDepthStencilAttachment;
        if (!used || used->attachment == VK_ATTACHMENT_UNUSED)
            continue;
        const VkAttachmentDescription2 *attachment = &info->pAttachments[used->attachment];
        const uint32_t traits[] = {i, attachment->format, attachment->samples};
        hash = XXH3_64bits_withSeed(traits, sizeof traits, hash);
    }
    return 2ull << hash % 63;
}

/* See rendering_pause. */
static void store_for_cuts(VkAttachmentDescription2 *attachment)
{
    if (attachment->storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE)
        attachment->storeOp = VK_ATTACHMENT_STORE_OP_STORE;
    bool has_stencil = format_aspects(attachment->format) & VK_IMAGE_ASPECT_STENCIL_BIT;
    if (has_stencil && attachment->stencilStoreOp == VK_ATTACHMENT_STORE_OP_DONT_CARE)
        attachment->stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE;
}

static VkResult create_both(struct device *device, struct render_pass *pass, const VkRenderPassCreateInfo2 *asked)
{
    VkRenderPassCreateInfo2 *info = DEEP_COPY(&pass->arena, VkRenderPassCreateInfo2, asked);
    if (pass->arena.failed)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pass->info = info;
    pass->layered_bit = layered_bit_of(info);
    VkAttachmentDescription2 *attachments = (VkAttachmentDescription2 *)info->pAttachments;
    for (uint32_t i = 0; i < info->attachmentCount; i++) {
        attachments[i].initialLayout = real_layout(attachments[i].initialLayout);
        attachments[i].finalLayout = real_layout(attachments[i].finalLayout);
        if (device->untouched)
            store_for_cuts(&attachments[i]);
        if (!(format_aspects(attachments[i].format) & VK_IMAGE_ASPECT_DEPTH_BIT))
            continue;
        pass->has_depth = true;
        /* The headset side reprojects with the scene's depth. */
        if (attachments[i].storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE)
            attachments[i].storeOp = VK_ATTACHMENT_STORE_OP_STORE;
    }
    VkRenderPass made;
    VkResult result = device->vk.CreateRenderPass2(device->handle, info, NULL, &made);
    if (result != VK_SUCCESS)
        return result;
    pass->handle = made;
    pass->has_own_views = info->pSubpasses[0].viewMask;
    if (pass->has_own_views || device->untouched)
        return VK_SUCCESS;
    return create_twin(device, pass, make_multiview, &pass->multiview);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                                              const VkAllocationCallbacks *allocator,
                                                              VkRenderPass *made)
{
    (void)allocator;
    struct device *device = device_of(handle);
    struct render_pass *pass = calloc(1, sizeof *pass);
    if (!pass)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pass->references = 1;
    VkResult result = create_both(device, pass, info);
    if (result == VK_SUCCESS && !OBJECT_PUT(device, OBJECT_RENDER_PASS, pass->handle, pass))
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS)
        *made = pass->handle;
    else
        render_pass_release(device, pass);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *old,
                                                             const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    struct arena arena = {0};
    VkRenderPassCreateInfo2 info = render_pass_upgrade(&arena, old);
    VkResult result =
        arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : layer_CreateRenderPass2(handle, &info, allocator, made);
    arena_finish(&arena);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                                                          const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    struct device *device = device_of(handle);
    render_pass_release(device, OBJECT_TAKE(device, OBJECT_RENDER_PASS, pass));
}

/* An imageless framebuffer must describe the real images exactly. Returns a hash of what it changed. */
static uint64_t describe_attachments(const struct device *device, VkFramebufferCreateInfo *info,
                                     const VkImageView *views)
{
    const VkFramebufferAttachmentsCreateInfo *imageless =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO);
    uint64_t hash = 0;
    for (uint32_t i = 0; imageless && i < imageless->attachmentImageInfoCount; i++) {
        const struct image_view *view = OBJECT_GET(device, OBJECT_VIEW, views[i]);
        const struct image *image = image_of_view(device, KEY(views[i]));
        if (!image_has_eyes(image))
            continue;
        VkFramebufferAttachmentImageInfo *described =
            (VkFramebufferAttachmentImageInfo *)&imageless->pAttachmentImageInfos[i];
        VkExtent2D extent = level_extent(image->room, view->level);
        const uint32_t facts[] = {i,
                                  described->flags = image->flags,
                                  described->usage = view->usage,
                                  described->width = extent.width,
                                  described->height = extent.height,
                                  described->layerCount *= image_real_layers(image)};
        hash = XXH3_64bits_withSeed(facts, sizeof facts, hash);
    }
    return hash;
}

static VkResult create_shaped(struct device *device, const VkFramebufferCreateInfo *asked,
                              const struct render_pass *pass, const struct target_shape *shape, VkFramebuffer *made)
{
    VkFramebufferCreateInfo info = *asked;
    info.renderPass = render_pass_for(pass, is_multiview(shape));
    info.layers = shape->layered ? EYE_COUNT : info.layers;
    info.width = shape->real.width;
    info.height = shape->real.height;
    return device->vk.CreateFramebuffer(device->handle, &info, NULL, made);
}

VkFramebuffer framebuffer_for(struct device *device, struct framebuffer *framebuffer, const struct render_pass *pass,
                              const VkImageView *views, const struct target_shape *shape)
{
    if (framebuffer->shape.game.width && !shape->layered)
        return framebuffer->handle;
    pthread_mutex_lock(&device->objects->lock);
    /* Each twin's description is made on a fresh copy, in memory that is kept for the next. */
    struct arena *scratch = &device->objects->scratch;
    arena_reset(scratch);
    VkFramebufferCreateInfo *info = DEEP_COPY(scratch, VkFramebufferCreateInfo, framebuffer->info);
    struct framebuffer_twin *twin = NULL;
    if (!scratch->failed) {
        uint64_t key = describe_attachments(device, info, views) + shape->layered;
        twin = framebuffer->twins;
        while (twin && twin->key != key)
            twin = twin->next;
        if (!twin && (twin = ARENA_NEW(&framebuffer->arena, struct framebuffer_twin, 1))) {
            *twin = (struct framebuffer_twin){framebuffer->twins, key};
            if (create_shaped(device, info, pass, shape, &twin->handle) == VK_SUCCESS)
                framebuffer->twins = twin;
            else
                twin = NULL;
        }
    }
    pthread_mutex_unlock(&device->objects->lock);
    return twin ? twin->handle : VK_NULL_HANDLE;
}

static void framebuffer_destroy(struct device *device, struct framebuffer *framebuffer)
{
    if (!framebuffer)
        return;
    for (const struct framebuffer_twin *twin = framebuffer->twins; twin; twin = twin->next)
        device->vk.DestroyFramebuffer(device->handle, twin->handle, NULL);
    device->vk.DestroyFramebuffer(device->handle, framebuffer->handle, NULL);
    arena_finish(&framebuffer->arena);
    free(framebuffer);
}

static VkResult framebuffer_init(struct device *device, struct framebuffer *framebuffer, VkFramebufferCreateInfo info)
{
    bool imageless = info.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT;
    if (imageless)
        info.pAttachments = NULL;
    framebuffer->info = DEEP_COPY(&framebuffer->arena, VkFramebufferCreateInfo, &info);
    if (framebuffer->arena.failed)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    if (imageless)
        return device->vk.CreateFramebuffer(device->handle, &info, NULL, &framebuffer->handle);
    struct render_pass *pass = OBJECT_GET(device, OBJECT_RENDER_PASS, info.renderPass);
    framebuffer->shape = target_shape(device, info.pAttachments, info.attachmentCount,
                                      (VkExtent2D){info.width, info.height}, info.layers > 1 || pass->has_own_views);
    pthread_mutex_lock(&device->objects->lock);
    shape_guess_from(&pass->guess, &framebuffer->shape);
    pthread_mutex_unlock(&device->objects->lock);
    return create_shaped(device, &info, pass, &framebuffer->shape, &framebuffer->handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateFramebuffer(VkDevice handle, const VkFramebufferCreateInfo *info,
                                                              const VkAllocationCallbacks *allocator,
                                                              VkFramebuffer *made)
{
    (void)allocator;
    struct device *device = device_of(handle);
    struct framebuffer *framebuffer = calloc(1, sizeof *framebuffer);
    if (!framebuffer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = framebuffer_init(device, framebuffer, *info);
    if (result != VK_SUCCESS)
        framebuffer->handle = VK_NULL_HANDLE;
    else if (!OBJECT_PUT(device, OBJECT_FRAMEBUFFER, framebuffer->handle, framebuffer))
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS)
        *made = framebuffer->handle;
    else
        framebuffer_destroy(device, framebuffer);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyFramebuffer(VkDevice handle, VkFramebuffer framebuffer,
                                                           const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    struct device *device = device_of(handle);
    framebuffer_destroy(device, OBJECT_TAKE(device, OBJECT_FRAMEBUFFER, framebuffer));
}

const struct entry_point render_pass_entry_points[] = {ENTRY_POINT(CreateRenderPass),   ENTRY_POINT(CreateRenderPass2),
                                                       ENTRY_POINT(DestroyRenderPass),  ENTRY_POINT(CreateFramebuffer),
                                                       ENTRY_POINT(DestroyFramebuffer), {0}};
