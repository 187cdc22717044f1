#include "vulkan/queue/inspect.h"

#include "base/files.h"
#include "base/log.h"
#include "base/options.h"
#include "base/paths.h"
#include "classify/describe.h"
#include "vulkan/core/give_up.h"

#include <inttypes.h>
#include <stdlib.h>

void inspect_frame(uint64_t number, const struct frame_facts *facts, const struct frame_graph *graph,
                   const struct solution *solution)
{
    const struct options *chosen = options();
    if (!chosen->inspect || !*chosen->dump_dir || !option_list_has(&chosen->dump_frames, number))
        return;
    char path[PATH_MAX], *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream) {
        describe_frame(stream, facts, graph, solution);
        give_up_print(stream);
    }
    bool is_listed = stream && !fclose(stream) && path_format(path, "%s/%" PRIu64 ".txt", chosen->dump_dir, number);
    if (!is_listed || !file_save(path, text, size))
        log_warn("cannot write the list of frame %" PRIu64 "'s passes", number);
    free(text);
}
