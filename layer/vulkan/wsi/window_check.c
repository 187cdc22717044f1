#include "vulkan/wsi/window_check.h"

#include "gpu/checker.h"
#include "gpu/dump.h"
#include "vulkan/wsi/session.h"

bool window_check_record(struct output *output, VkCommandBuffer commands, const struct frame_images *images,
                         const struct ipc_frame *frame, bool is_wanted)
{
    if (frame->mode != IPC_MODE_SCREEN && !output->has_tried_checker) {
        output->has_tried_checker = true;
        output->checker = checker_create(&output->device->gpu);
    }
    return checker_record(output->checker, commands, frame, images->planes, is_wanted);
}

void window_check_collect(struct output *output, struct dump *dump, bool ran)
{
    struct ipc_headset told;
    pthread_mutex_lock(&output->record_lock);
    const struct check_report *report = checker_collect(output->checker, ran);
    if (dump)
        dump_add_check(dump, report);
    checker_tell(output->checker, &told);
    pthread_mutex_unlock(&output->record_lock);
    session_note_finding(told.finding, told.finding_method);
}
