/* Beginning and ending a pass: render pass objects of either version, or dynamic rendering. */
#include "engine/engine.h"

#define MAX_ATTACHMENTS 5

static bool dynamic, imageless, version2;

/* A pass's attachments in order: colours, depth, resolve. */
struct attachments {
    uint32_t count, depth, resolve; /* places, or VK_ATTACHMENT_UNUSED */
    const struct image *images[MAX_ATTACHMENTS];
    VkImageView views[MAX_ATTACHMENTS];
    VkClearValue clears[MAX_ATTACHMENTS];
    VkImageLayout layouts[MAX_ATTACHMENTS];
    VkAttachmentDescription descriptions[MAX_ATTACHMENTS];
};

static uint32_t attach(struct attachments *list, const struct pass *pass, const struct image *image, bool keep)
{
    if (!image)
        return VK_ATTACHMENT_UNUSED;
    bool depth = image == pass->depth;
    VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_CLEAR;
    if (keep)
        load = VK_ATTACHMENT_LOAD_OP_LOAD;
    else if (image == pass->resolve || pass->clear_by_command)
        load = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    uint32_t place = list->count++;
    list->images[place] = image;
    list->views[place] = image->targets[pass->layer];
    list->clears[place] = (VkClearValue){.color = pass->clear};
    if (depth)
        list->clears[place] = (VkClearValue){.depthStencil = {graph.reversed_depth ? 0 : 1, 0}};
    list->layouts[place] =
        depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    list->descriptions[place] = (VkAttachmentDescription){
        .format = image->format,
        .samples = image->samples,
        .loadOp = load,
        .storeOp = image->kept ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .stencilLoadOp = image_aspects(image) & VK_IMAGE_ASPECT_STENCIL_BIT ? load : VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        /* Barriers cover all layers, so one layer's pass must not discard the others. */
        .initialLayout = keep || (image->layers > 1 && !image->eyes) ? image->rest : VK_IMAGE_LAYOUT_UNDEFINED,
        .finalLayout = image->rest};
    return place;
}

static void list_attachments(struct attachments *list, const struct pass *pass)
{
    list->count = 0;
    for (size_t i = 0; i < COUNT_OF(pass->color); i++)
        attach(list, pass, pass->color[i], pass->keep_color);
    list->depth = attach(list, pass, pass->depth, pass->keep_depth);
    list->resolve = attach(list, pass, pass->resolve, false);
}

uint32_t pass_color_count(const struct pass *pass, uint32_t subpass)
{
    if (pass->two_subpasses)
        return subpass ? 1 : 2;
    return !!pass->color[0] + !!pass->color[1] + !!pass->color[2];
}

uint32_t pass_samples(const struct pass *pass)
{
    return (pass->color[0] ? pass->color[0] : pass->depth)->samples;
}

static uint32_t view_mask(const struct pass *pass)
{
    return graph.multiview && !pass->shared ? 3 : 0;
}

VkPipelineRenderingCreateInfo pass_formats(const struct pass *pass, VkFormat *formats)
{
    VkPipelineRenderingCreateInfo info = {TYPE(PIPELINE_RENDERING_CREATE_INFO), .viewMask = view_mask(pass),
                                          .pColorAttachmentFormats = formats};
    for (size_t i = 0; i < COUNT_OF(pass->color) && pass->color[i]; i++)
        formats[info.colorAttachmentCount++] = pass->color[i]->format;
    if (pass->depth)
        info.depthAttachmentFormat = pass->depth->format;
    if (pass->depth && image_aspects(pass->depth) & VK_IMAGE_ASPECT_STENCIL_BIT)
        info.stencilAttachmentFormat = pass->depth->format;
    return info;
}

static const VkAttachmentReference2 *convert_references(VkAttachmentReference2 **next,
                                                        const VkAttachmentReference *references, uint32_t count,
                                                        const struct attachments *list)
{
    const VkAttachmentReference2 *first = *next;
    for (uint32_t i = 0; references && i < count; i++)
        *(*next)++ = (VkAttachmentReference2){
            TYPE(ATTACHMENT_REFERENCE_2), .attachment = references[i].attachment, .layout = references[i].layout,
            .aspectMask =
                references[i].attachment == list->depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT};
    return references ? first : NULL;
}

static void create_version2(struct pass *pass, const VkRenderPassCreateInfo *old, const struct attachments *list)
{
    VkAttachmentDescription2 attachments[MAX_ATTACHMENTS];
    VkAttachmentReference2 references[2 * MAX_ATTACHMENTS], *next = references;
    VkSubpassDescription2 subpasses[2];
    VkSubpassDependency2 dependencies[5];
    for (uint32_t i = 0; i < old->attachmentCount; i++) {
        const VkAttachmentDescription *a = &old->pAttachments[i];
        attachments[i] = (VkAttachmentDescription2){TYPE(ATTACHMENT_DESCRIPTION_2),
                                                    .format = a->format,
                                                    a->samples,
                                                    a->loadOp,
                                                    a->storeOp,
                                                    a->stencilLoadOp,
                                                    a->stencilStoreOp,
                                                    a->initialLayout,
                                                    a->finalLayout};
    }
    for (uint32_t i = 0; i < old->subpassCount; i++) {
        const VkSubpassDescription *from = &old->pSubpasses[i];
        VkSubpassDescription2 *to = &subpasses[i];
        *to = (VkSubpassDescription2){TYPE(SUBPASS_DESCRIPTION_2), .viewMask = view_mask(pass),
                                      .inputAttachmentCount = from->inputAttachmentCount,
                                      .colorAttachmentCount = from->colorAttachmentCount};
        to->pInputAttachments = convert_references(&next, from->pInputAttachments, from->inputAttachmentCount, list);
        to->pColorAttachments = convert_references(&next, from->pColorAttachments, from->colorAttachmentCount, list);
        to->pResolveAttachments = convert_references(&next, from->pResolveAttachments, 1, list);
        to->pDepthStencilAttachment = convert_references(&next, from->pDepthStencilAttachment, 1, list);
    }
    for (uint32_t i = 0; i < old->dependencyCount; i++) {
        const VkSubpassDependency *d = &old->pDependencies[i];
        dependencies[i] = (VkSubpassDependency2){TYPE(SUBPASS_DEPENDENCY_2),
                                                 .srcSubpass = d->srcSubpass,
                                                 d->dstSubpass,
                                                 d->srcStageMask,
                                                 d->dstStageMask,
                                                 d->srcAccessMask,
                                                 d->dstAccessMask,
                                                 d->dependencyFlags};
    }
    VkRenderPassCreateInfo2 info = {TYPE(RENDER_PASS_CREATE_INFO_2),
                                    .attachmentCount = old->attachmentCount,
                                    attachments,
                                    old->subpassCount,
                                    subpasses,
                                    old->dependencyCount,
                                    dependencies};
    CHECK(vkCreateRenderPass2(gpu.device, &info, NULL, &pass->render_pass));
    OWN(vkDestroyRenderPass, pass->render_pass);
}

static void create_render_pass(struct pass *pass, const struct attachments *list)
{
    VkAttachmentReference written[MAX_ATTACHMENTS] = {0}, read[MAX_ATTACHMENTS] = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        written[i] = (VkAttachmentReference){i, list->layouts[i]};
        read[i] = (VkAttachmentReference){i, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    }
    VkSubpassDescription subpasses[] = {{.colorAttachmentCount = pass_color_count(pass, 0),
                                         .pColorAttachments = &written[pass->two_subpasses],
                                         .pResolveAttachments = pass->resolve ? &written[list->resolve] : NULL,
                                         .pDepthStencilAttachment = pass->depth ? &written[list->depth] : NULL},
                                        {.inputAttachmentCount = 3,
                                         .pInputAttachments = &read[1],
                                         .colorAttachmentCount = 1,
                                         .pColorAttachments = written}};
    const VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT | VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT |
        VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;
    const VkPipelineStageFlags outside = stages | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkAccessFlags writes = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
    const VkAccessFlags all = writes | VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_SHADER_READ_BIT |
                              VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT | VK_ACCESS_INPUT_ATTACHMENT_READ_BIT;
    const VkSubpassDependency dependencies[] = {{VK_SUBPASS_EXTERNAL, 0, outside, stages, writes, all},
                                                {0, VK_SUBPASS_EXTERNAL, stages, outside, writes, all},
                                                {VK_SUBPASS_EXTERNAL, 1, outside, stages, writes, all},
                                                {1, VK_SUBPASS_EXTERNAL, stages, outside, writes, all},
                                                {0, 1, stages, stages, writes, all, VK_DEPENDENCY_BY_REGION_BIT}};
    VkRenderPassCreateInfo info = {TYPE(RENDER_PASS_CREATE_INFO),
                                   .attachmentCount = list->count,
                                   .pAttachments = list->descriptions,
                                   .subpassCount = 1 + pass->two_subpasses,
                                   .pSubpasses = subpasses,
                                   .dependencyCount = pass->two_subpasses ? COUNT_OF(dependencies) : 2,
                                   .pDependencies = dependencies};
    if (version2)
        create_version2(pass, &info, list);
    else
        CREATE(RenderPass, &info, &pass->render_pass);
}

void pass_init(struct pass *pass, uint32_t slot)
{
    dynamic = chosen("passes", "dynamic");
    imageless = chosen("passes", "imageless");
    version2 = !chosen("passes", "classic") || graph.multiview;
    if (dynamic && pass->two_subpasses)
        die("passes=dynamic has no subpasses");
    if (dynamic || pass->kind != PASS_DRAW)
        return;
    struct attachments list;
    list_attachments(&list, pass);
    if (!pass->render_pass)
        create_render_pass(pass, &list);

    VkFramebufferAttachmentImageInfo kinds[MAX_ATTACHMENTS];
    for (uint32_t i = 0; i < list.count; i++) {
        const struct image *image = list.images[i];
        kinds[i] = (VkFramebufferAttachmentImageInfo){TYPE(FRAMEBUFFER_ATTACHMENT_IMAGE_INFO),
                                                      .flags = image->cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                                                      .usage = image->usage,
                                                      .width = image->extent.width,
                                                      .height = image->extent.height,
                                                      .layerCount = image->eyes ? 2 : 1,
                                                      .viewFormatCount = 1,
                                                      .pViewFormats = &image->format};
    }
    VkFramebufferAttachmentsCreateInfo later = {TYPE(FRAMEBUFFER_ATTACHMENTS_CREATE_INFO),
                                                .attachmentImageInfoCount = list.count, .pAttachmentImageInfos = kinds};
    VkFramebufferCreateInfo info = {TYPE(FRAMEBUFFER_CREATE_INFO),
                                    .pNext = imageless ? &later : NULL,
                                    .flags = imageless ? VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT : 0,
                                    .renderPass = pass->render_pass,
                                    .attachmentCount = list.count,
                                    .pAttachments = imageless ? NULL : list.views,
                                    .width = pass_extent(pass).width,
                                    .height = pass_extent(pass).height,
                                    .layers = 1};
    CREATE(Framebuffer, &info, &pass->framebuffers[slot]);
}

static void begin_rendering(VkCommandBuffer commands, const struct pass *pass, const struct attachments *list,
                            VkRenderingFlags flags)
{
    VkRenderingAttachmentInfo infos[MAX_ATTACHMENTS];
    for (uint32_t i = 0; i < list->count; i++) {
        if (!(flags & VK_RENDERING_RESUMING_BIT))
            image_barrier(commands, list->images[i], list->descriptions[i].initialLayout, list->layouts[i]);
        infos[i] = (VkRenderingAttachmentInfo){
            TYPE(RENDERING_ATTACHMENT_INFO),          .imageView = list->views[i],
            .imageLayout = list->layouts[i],          .loadOp = list->descriptions[i].loadOp,
            .storeOp = list->descriptions[i].storeOp, .clearValue = list->clears[i]};
    }
    if (pass->resolve) {
        infos[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
        infos[0].resolveImageView = list->views[list->resolve];
        infos[0].resolveImageLayout = list->layouts[list->resolve];
    }
    VkRenderingInfo info = {TYPE(RENDERING_INFO),
                            .flags = flags,
                            .renderArea.extent = pass_extent(pass),
                            .layerCount = 1,
                            .viewMask = view_mask(pass),
                            .colorAttachmentCount = pass_color_count(pass, 0),
                            .pColorAttachments = infos,
                            .pDepthAttachment = pass->depth ? &infos[list->depth] : NULL};
    if (pass->depth && image_aspects(pass->depth) & VK_IMAGE_ASPECT_STENCIL_BIT)
        info.pStencilAttachment = info.pDepthAttachment;
    vkCmdBeginRendering(commands, &info);
}

void pass_begin(VkCommandBuffer commands, const struct pass *pass, uint32_t slot, VkRenderingFlags flags)
{
    struct attachments list;
    list_attachments(&list, pass);
    VkRenderPassAttachmentBeginInfo views = {TYPE(RENDER_PASS_ATTACHMENT_BEGIN_INFO), .attachmentCount = list.count,
                                             .pAttachments = list.views};
    VkRenderPassBeginInfo info = {TYPE(RENDER_PASS_BEGIN_INFO),
                                  .pNext = imageless ? &views : NULL,
                                  .renderPass = pass->render_pass,
                                  .framebuffer = pass->framebuffers[slot],
                                  .renderArea.extent = pass_extent(pass),
                                  .clearValueCount = list.count,
                                  .pClearValues = list.clears};
    bool secondary = flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    VkSubpassContents contents = secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE;
    if (dynamic)
        begin_rendering(commands, pass, &list, flags);
    else if (version2)
        vkCmdBeginRenderPass2(commands, &info, &(VkSubpassBeginInfo){TYPE(SUBPASS_BEGIN_INFO), .contents = contents});
    else
        vkCmdBeginRenderPass(commands, &info, contents);
}

void pass_end(VkCommandBuffer commands, const struct pass *pass)
{
    if (dynamic) {
        struct attachments list;
        list_attachments(&list, pass);
        vkCmdEndRendering(commands);
        for (uint32_t i = 0; i < list.count; i++)
            image_barrier(commands, list.images[i], list.layouts[i], list.images[i]->rest);
    } else if (version2) {
        vkCmdEndRenderPass2(commands, &(VkSubpassEndInfo){TYPE(SUBPASS_END_INFO)});
    } else {
        vkCmdEndRenderPass(commands);
    }
}

void pass_begin_secondary(VkCommandBuffer commands, const struct pass *pass, uint32_t subpass)
{
    VkFormat formats[3];
    VkPipelineRenderingCreateInfo from = pass_formats(pass, formats);
    VkCommandBufferInheritanceRenderingInfo rendering = {
        TYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),     .viewMask = from.viewMask,
        .colorAttachmentCount = from.colorAttachmentCount,   .pColorAttachmentFormats = formats,
        .depthAttachmentFormat = from.depthAttachmentFormat, .stencilAttachmentFormat = from.stencilAttachmentFormat,
        .rasterizationSamples = pass_samples(pass)};
    /* The framebuffer is optional, and many engines leave it out. */
    VkCommandBufferInheritanceInfo inherited = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
                                                .pNext = dynamic ? &rendering : NULL, .renderPass = pass->render_pass,
                                                .subpass = subpass};
    VkCommandBufferBeginInfo info = {TYPE(COMMAND_BUFFER_BEGIN_INFO), .pInheritanceInfo = &inherited,
                                     .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT};
    CHECK(vkBeginCommandBuffer(commands, &info));
}
