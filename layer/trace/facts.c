#include "trace/facts.h"

#include "base/list.h"

#include <stdlib.h>

struct fact *facts_add(struct frame_facts *frame, const struct fact *fact)
{
    if (frame->count == MAX_FACTS || !LIST_RESERVE(frame->facts, frame->count, frame->capacity)) {
        frame->incomplete = true;
        return NULL;
    }
    frame->facts[frame->count] = *fact;
    return &frame->facts[frame->count++];
}

struct fact *facts_add_sample(struct frame_facts *frame, const struct sample_facts *sample,
                              const struct spirv_matrices *matrices)
{
    if (frame->matrices_count == MAX_SAMPLES ||
        !LIST_RESERVE(frame->matrices, frame->matrices_count, frame->matrices_capacity)) {
        frame->incomplete = true;
        return NULL;
    }
    struct fact *fact = facts_add(frame, &(struct fact){FACT_SAMPLE, .sample = *sample});
    if (fact) {
        fact->sample.matrices = frame->matrices_count;
        frame->matrices[frame->matrices_count++] = *matrices;
    }
    return fact;
}

void facts_reset(struct frame_facts *frame)
{
    frame->count = frame->matrices_count = 0;
    frame->present = (struct present_facts){0};
    frame->incomplete = false;
}

void facts_finish(struct frame_facts *frame)
{
    free(frame->facts);
    free(frame->matrices);
    *frame = (struct frame_facts){0};
}
