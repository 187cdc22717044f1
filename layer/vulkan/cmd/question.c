#include "vulkan/cmd/question.h"

#include "vulkan/core/give_up.h"
#include "vulkan/object/answers.h"

struct question {
    struct question *next;
    uint32_t lane, ticket;
};

static bool add(struct command_buffer *cmd, uint32_t lane, uint32_t ticket)
{
    struct question *question = ARENA_NEW(&cmd->arena, struct question, 1);
    if (!question)
        return false;
    *question = (struct question){cmd->questions, lane, ticket};
    cmd->questions = question;
    return true;
}

uint32_t question_ask(struct command_buffer *cmd, const struct pipeline *pipeline)
{
    if (!pipeline->compute && !cmd->device->has_fragment_stores) {
        give_up(pipeline->facts.reader->hash, "this driver cannot tell whether it turns the scene over");
        return 0;
    }
    /* It has its turn once the other has answered. */
    uint32_t lane = pipeline_answer_lane(pipeline);
    for (const struct question *question = cmd->questions; question; question = question->next)
        if (question->lane == lane)
            return 0;
    uint32_t ticket = ++cmd->device->inference.tickets;
    return ticket && add(cmd, lane, ticket) ? ticket : 0;
}

void questions_add_secondary(struct command_buffer *cmd, const struct command_buffer *secondary)
{
    for (const struct question *question = secondary->questions; question; question = question->next)
        add(cmd, question->lane, question->ticket);
}

static VkDeviceSize slot_offset(const struct question *question)
{
    return offsetof(struct answers, slots) + question->ticket % ANSWER_SLOTS * sizeof(struct answer_slot);
}

void questions_collect(struct command_buffer *cmd)
{
    if (LIKELY(!cmd->questions))
        return;
    const struct gpu *gpu = &cmd->device->gpu;
    VkBuffer answers = cmd->device->own.answers;
    gpu_full_barrier(gpu, cmd->handle);
    for (const struct question *question = cmd->questions; question; question = question->next) {
        VkBufferCopy region = {question->lane * sizeof(struct spirv_report), slot_offset(question),
                               sizeof(struct spirv_report)};
        cmd->vk->CmdCopyBuffer(cmd->handle, answers, answers, 1, &region);
    }
    gpu_barrier(gpu, cmd->handle);
    for (const struct question *question = cmd->questions; question; question = question->next)
        cmd->vk->CmdFillBuffer(cmd->handle, answers, slot_offset(question) + offsetof(struct answer_slot, ticket),
                               sizeof question->ticket, question->ticket);
    cmd->vk->CmdFillBuffer(cmd->handle, answers, 0, ANSWER_LANES * sizeof(struct spirv_report), 0);
    gpu_barrier(gpu, cmd->handle);
    cmd->questions = NULL;
}
