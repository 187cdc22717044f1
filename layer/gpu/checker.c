#include "gpu/checker.h"

#include "base/log.h"
#include "base/options.h"
#include "base/util.h"
#include "check/certainty.h"
#include "gpu/check_hypotheses.h"

#include <stdlib.h>

#include "check.comp.h"

/* After this long too much has changed for two looks to be compared. */
#define LONGEST_GAP_NS WHOLE_SECONDS(1)
#define LOOKS_BETWEEN_TOTALS 8
/* These two as in check.comp. */
#define MEMORY_BYTES (CHECK_CELLS * (sizeof(struct check_patch) + CHECK_SAMPLES * sizeof(uint32_t[2])))
struct check_constants {
    uint32_t tried;
    VkBool32 has_depth;
};

static const VkDescriptorPoolSize bindings[] = {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1},
                                                {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1},
                                                {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                                {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
                                                {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};

struct checker {
    const struct gpu *gpu;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    struct gpu_buffer hypotheses, memory, evidence;

    bool is_pending;
    bool remembers;             /* `memory` has the samples of `looked_at` */
    struct ipc_frame looked_at; /* last */
    VkExtent2D extent;          /* of its colour */

    enum ipc_method method; /* of the frames that `certainty` is about */
    struct certainty certainty;
    struct check_report report;
    unsigned looks, right_looks, faulty_looks;
};

static bool make_pipeline(struct checker *checker)
{
    const struct gpu *gpu = checker->gpu;
    VkDescriptorSetLayoutBinding described[COUNT_OF(bindings)];
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++)
        described[i] = (VkDescriptorSetLayoutBinding){i, bindings[i].type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct check_constants)};
    if (!gpu_layouts_init(gpu, described, COUNT_OF(described), range, &checker->set_layout, &checker->layout))
        return false;
    VkShaderModule module = gpu_shader(gpu, check_comp_spirv, sizeof check_comp_spirv);
    checker->pipeline = module ? gpu_compute_pipeline(gpu, module, checker->layout, NULL) : VK_NULL_HANDLE;
    gpu->DestroyShaderModule(gpu->device, module, NULL);
    return checker->pipeline;
}

struct checker *checker_create(const struct gpu *gpu)
{
    struct checker *checker = calloc(1, sizeof *checker);
    if (checker) {
        checker->gpu = gpu;
        checker->sampler = gpu_sampler(gpu, VK_FILTER_LINEAR);
    }
    if (checker && checker->sampler && make_pipeline(checker) &&
        gpu_set_init(gpu, checker->set_layout, bindings, COUNT_OF(bindings), &checker->pool, &checker->set) &&
        gpu_buffer_init(&checker->hypotheses, gpu, sizeof(struct check_hypotheses),
                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT) &&
        gpu_buffer_init(&checker->memory, gpu, MEMORY_BYTES, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) &&
        gpu_buffer_init_mapped(&checker->evidence, gpu, CHECK_CELLS * sizeof(struct check_cell),
                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT))
        return checker;
    log_warn("the check on the eyes cannot run, so a wrong picture will not be noticed");
    checker_destroy(checker);
    return NULL;
}

void checker_destroy(struct checker *checker)
{
    if (!checker)
        return;
    const struct gpu *gpu = checker->gpu;
    gpu_buffer_finish(&checker->evidence, gpu);
    gpu_buffer_finish(&checker->memory, gpu);
    gpu_buffer_finish(&checker->hypotheses, gpu);
    gpu->DestroyDescriptorPool(gpu->device, checker->pool, NULL);
    gpu->DestroyPipeline(gpu->device, checker->pipeline, NULL);
    gpu->DestroyPipelineLayout(gpu->device, checker->layout, NULL);
    gpu->DestroyDescriptorSetLayout(gpu->device, checker->set_layout, NULL);
    gpu->DestroySampler(gpu->device, checker->sampler, NULL);
    free(checker);
}

static bool has_two_views(const struct ipc_frame *frame)
{
    return frame->method == IPC_METHOD_GEOMETRY && frame->view_count > 1;
}

/* `check_flat` gives both eyes the game's own view on purpose, and a sharp scope's view takes the right eye's place. */
static bool can_be_checked(const struct ipc_frame *frame)
{
    if (frame->method == IPC_METHOD_DEPTH)
        return frame->mode != IPC_MODE_SCREEN && frame->has_depth;
    return frame->mode != IPC_MODE_SCREEN && !options()->check_flat && !ipc_frame_has_scope(frame);
}

static bool continues(const struct checker *checker, const struct ipc_frame *frame, VkExtent2D extent)
{
    const struct ipc_frame *before = &checker->looked_at;
    /* The samples lie on texels, so they move with the size. */
    return checker->remembers && before->mode == frame->mode && before->method == frame->method &&
           before->view_count == frame->view_count && frame->present_ns - before->present_ns < LONGEST_GAP_NS &&
           extent.width == checker->extent.width && extent.height == checker->extent.height;
}

/* Returns what is to be tried. */
static uint32_t aim(struct checker *checker, const struct ipc_frame *frame, VkExtent2D extent)
{
    if (frame->method != IPC_METHOD_GEOMETRY)
        return TRIES_OUTLINES;
    struct check_hypotheses *hypotheses = checker->hypotheses.bytes;
    uint32_t tried = has_two_views(frame) ? check_hypotheses_stereo(hypotheses, &frame->poses) : 0;
    if (continues(checker, frame, extent))
        tried |= check_hypotheses_motion(hypotheses, &checker->looked_at, frame);
    return tried;
}

static void write_set(const struct checker *checker, VkImageView colour, VkImageView depth)
{
    VkDescriptorImageInfo images[] = {{checker->sampler, colour, IPC_LAYOUT}, {checker->sampler, depth, IPC_LAYOUT}};
    VkDescriptorBufferInfo buffers[] = {{checker->hypotheses.handle, 0, VK_WHOLE_SIZE},
                                        {checker->memory.handle, 0, VK_WHOLE_SIZE},
                                        {checker->evidence.handle, 0, VK_WHOLE_SIZE}};
    VkWriteDescriptorSet writes[COUNT_OF(bindings)];
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++) {
        writes[i] = (VkWriteDescriptorSet){
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, checker->set, i, 0, 1, bindings[i].type};
        if (i < COUNT_OF(images))
            writes[i].pImageInfo = &images[i];
        else
            writes[i].pBufferInfo = &buffers[i - COUNT_OF(images)];
    }
    checker->gpu->UpdateDescriptorSets(checker->gpu->device, COUNT_OF(writes), writes, 0, NULL);
}

bool checker_record(struct checker *checker, VkCommandBuffer commands, const struct ipc_frame *frame,
                    const struct ipc_image images[IPC_PLANE_COUNT], bool is_wanted)
{
    if (!checker)
        return false;
    if (!can_be_checked(frame)) {
        checker->remembers = false;
        return false;
    }
    bool is_due = !checker->remembers || frame->present_ns - checker->looked_at.present_ns >= CHECK_INTERVAL_NS;
    if (checker->is_pending || !(is_due || is_wanted))
        return false;

    const struct gpu *gpu = checker->gpu;
    const struct ipc_image *colour = &images[IPC_PLANE_COLOUR];
    VkExtent2D extent = {colour->info.width, colour->info.height};
    struct check_constants constants = {aim(checker, frame, extent), frame->has_depth != 0};
    /* A missing plane is never read, but its descriptor must be valid. */
    write_set(checker, colour->view, frame->has_depth ? images[IPC_PLANE_DEPTH].view : colour->view);
    gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, checker->pipeline);
    gpu->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, checker->layout, 0, 1, &checker->set, 0, NULL);
    gpu->CmdPushConstants(commands, checker->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, &constants);
    gpu->CmdDispatch(commands, CHECK_CELLS, 1, 1);
    gpu_barrier(gpu, commands);

    checker->is_pending = checker->remembers = true;
    checker->looked_at = *frame;
    checker->extent = extent;
    return true;
}

static void log_finding(const struct checker *checker)
{
    const struct check_report *report = &checker->report;
    unsigned long long number = checker->looked_at.number;
    if (report->finding == IPC_FINDING_RIGHT) {
        log_info("the check at frame %llu: %s", number, check_finding_text(report->finding));
        return;
    }
    log_warn("the check at frame %llu finds %s: %s", number, check_finding_name(report->finding),
             check_finding_text(report->finding));
    log_info("where in the picture (" CHECK_MAP_KEY "):");
    for (int row = 0; row < CHECK_SIDE; row++)
        log_info("    %s", report->map[row]);
}

static void log_look(struct checker *checker)
{
    enum ipc_finding look = checker->report.look;
    checker->looks++;
    checker->right_looks += look == IPC_FINDING_RIGHT;
    checker->faulty_looks += look >= CHECK_FIRST_FAULT;
    if (look >= CHECK_FIRST_FAULT && checker->report.finding < CHECK_FIRST_FAULT)
        log_debug("the check suspects %s in frame %llu", check_finding_name(look),
                  (unsigned long long)checker->looked_at.number);
    if (checker->looks % LOOKS_BETWEEN_TOTALS == 0)
        log_debug("the check has looked at %u frames: %u seemed right and %u wrong", checker->looks,
                  checker->right_looks, checker->faulty_looks);
}

const struct check_report *checker_collect(struct checker *checker, bool ran)
{
    if (!checker || !checker->is_pending)
        return NULL;
    checker->is_pending = false;
    checker->remembers &= ran;
    if (!ran)
        return NULL;
    const struct ipc_frame *frame = &checker->looked_at;
    if (frame->method != checker->method)
        checker->certainty = (struct certainty){0};
    checker->method = frame->method;

    struct check_look look;
    enum ipc_finding known = checker->certainty.finding;
    check_judge(&(struct check_evidence){checker->evidence.bytes, has_two_views(frame), frame->has_depth}, &look);
    if (frame->method == IPC_METHOD_DEPTH || !frame->keeps_last_camera)
        certainty_add(&checker->certainty, &look, frame->present_ns);
    check_report_init(&checker->report, checker->certainty.finding, &look);
    log_look(checker);
    if (checker->certainty.finding != known)
        log_finding(checker);
    return &checker->report;
}

void checker_tell(const struct checker *checker, struct ipc_headset *headset)
{
    headset->finding = checker ? checker->certainty.finding : IPC_FINDING_NONE;
    headset->finding_method = checker ? checker->method : IPC_METHOD_GEOMETRY;
}
