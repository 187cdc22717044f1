#include "vulkan/object/render_pass_upgrade.h"

#include "vulkan/object/format.h"

static VkAttachmentReference2 *upgrade_references(struct arena *arena, const VkRenderPassCreateInfo *pass,
                                                  const VkAttachmentReference *old, uint32_t count)
{
    VkAttachmentReference2 *references = old && count ? ARENA_NEW(arena, VkAttachmentReference2, count) : NULL;
    for (uint32_t i = 0; references && i < count; i++) {
        bool used = old[i].attachment != VK_ATTACHMENT_UNUSED;
        references[i] =
            (VkAttachmentReference2){VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, NULL, old[i].attachment, old[i].layout,
                                     used ? format_aspects(pass->pAttachments[old[i].attachment].format) : 0};
    }
    return references;
}

static VkSubpassDescription2 upgrade_subpass(struct arena *arena, const VkRenderPassCreateInfo *pass, uint32_t index)
{
    const VkSubpassDescription *old = &pass->pSubpasses[index];
    VkAttachmentReference2 *inputs = upgrade_references(arena, pass, old->pInputAttachments, old->inputAttachmentCount);
    const VkRenderPassInputAttachmentAspectCreateInfo *aspects =
        chain_find(pass->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO);
    for (uint32_t i = 0; inputs && aspects && i < aspects->aspectReferenceCount; i++)
        if (aspects->pAspectReferences[i].subpass == index)
            inputs[aspects->pAspectReferences[i].inputAttachmentIndex].aspectMask =
                aspects->pAspectReferences[i].aspectMask;
    return (VkSubpassDescription2){
        .sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
        .flags = old->flags,
        .pipelineBindPoint = old->pipelineBindPoint,
        .inputAttachmentCount = old->inputAttachmentCount,
        .pInputAttachments = inputs,
        .colorAttachmentCount = old->colorAttachmentCount,
        .pColorAttachments = upgrade_references(arena, pass, old->pColorAttachments, old->colorAttachmentCount),
        .pResolveAttachments = upgrade_references(arena, pass, old->pResolveAttachments, old->colorAttachmentCount),
        .pDepthStencilAttachment = upgrade_references(arena, pass, old->pDepthStencilAttachment, 1),
        .preserveAttachmentCount = old->preserveAttachmentCount,
        .pPreserveAttachments = old->pPreserveAttachments,
    };
}

VkRenderPassCreateInfo2 render_pass_upgrade(struct arena *arena, const VkRenderPassCreateInfo *old)
{
    static const VkRenderPassMultiviewCreateInfo no_views;
    const VkRenderPassMultiviewCreateInfo *views =
        chain_find(old->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    views = views ? views : &no_views;
    VkAttachmentDescription2 *attachments = ARENA_NEW(arena, VkAttachmentDescription2, old->attachmentCount);
    VkSubpassDescription2 *subpasses = ARENA_NEW(arena, VkSubpassDescription2, old->subpassCount);
    VkSubpassDependency2 *dependencies = ARENA_NEW(arena, VkSubpassDependency2, old->dependencyCount);
    if (!attachments || !subpasses || !dependencies)
        return (VkRenderPassCreateInfo2){0};
    for (uint32_t i = 0; i < old->attachmentCount; i++) {
        const VkAttachmentDescription *a = &old->pAttachments[i];
        attachments[i] = (VkAttachmentDescription2){VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
                                                    NULL,
                                                    a->flags,
                                                    a->format,
                                                    a->samples,
                                                    a->loadOp,
                                                    a->storeOp,
                                                    a->stencilLoadOp,
                                                    a->stencilStoreOp,
                                                    a->initialLayout,
                                                    a->finalLayout};
    }
    for (uint32_t i = 0; i < old->subpassCount; i++) {
        subpasses[i] = upgrade_subpass(arena, old, i);
        subpasses[i].viewMask = views->subpassCount ? views->pViewMasks[i] : 0;
    }
    for (uint32_t i = 0; i < old->dependencyCount; i++) {
        const VkSubpassDependency *d = &old->pDependencies[i];
        dependencies[i] = (VkSubpassDependency2){VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2,
                                                 NULL,
                                                 d->srcSubpass,
                                                 d->dstSubpass,
                                                 d->srcStageMask,
                                                 d->dstStageMask,
                                                 d->srcAccessMask,
                                                 d->dstAccessMask,
                                                 d->dependencyFlags,
                                                 views->dependencyCount ? views->pViewOffsets[i] : 0};
    }
    return (VkRenderPassCreateInfo2){VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                     NULL,
                                     old->flags,
                                     old->attachmentCount,
                                     attachments,
                                     old->subpassCount,
                                     subpasses,
                                     old->dependencyCount,
                                     dependencies,
                                     views->correlationMaskCount,
                                     views->pCorrelationMasks};
}
