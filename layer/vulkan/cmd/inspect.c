#include "vulkan/cmd/inspect.h"

#include "base/files.h"
#include "base/log.h"
#include "base/options.h"
#include "base/paths.h"
#include "vulkan/cmd/event.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_LINES 4096
#define LINE_BYTES 200

/* A pass's lines are indented, and the same one is counted and not repeated. */
struct inspection {
    uint32_t count, pass_start;
    struct {
        uint32_t times;
        char text[LINE_BYTES];
    } lines[MAX_LINES];
};

bool inspect_is_on(void)
{
    return options()->inspect;
}

static __attribute__((format(printf, 2, 3))) void remark(struct command_buffer *cmd, const char *format, ...)
{
    char text[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *kept = arena_copy(&cmd->arena, text, strlen(text) + 1);
    if (kept)
        event_add(cmd, (struct event){.kind = EVENT_REMARK, .remark = kept});
}

void inspect_pass(struct command_buffer *cmd)
{
    static const char *const kinds[] = {[SPIRV_PASS_SINGLE] = "single",
                                        [SPIRV_PASS_SCREEN] = "both eyes, scaled",
                                        [SPIRV_PASS_OFFSCREEN] = "both eyes"};
    const struct pass *pass = &cmd->pass;
    const char *colour = !pass->has_colour ? "" : pass->colour && pass->colour->is_swapchain ? " swapchain" : " colour";
    if (!cmd->secondary)
        remark(cmd, "pass %u x %u%s%s: %s", pass->shape.game.width, pass->shape.game.height, colour,
               pass->has_depth ? " depth" : "", kinds[pass->shape.kind]);
}

static const char *verdict_name(const struct variant_key *key)
{
    static const char *const roles[] = {
        [SPIRV_ROLE_WORLD] = "world",   [SPIRV_ROLE_BACKDROP] = "backdrop", [SPIRV_ROLE_SKY] = "sky",
        [SPIRV_ROLE_SCREEN] = "screen", [SPIRV_ROLE_OVERLAY] = "hud if 2D", [SPIRV_ROLE_MIXED] = "hud or screen",
        [SPIRV_ROLE_HUD] = "hud",       [SPIRV_ROLE_ANCHORED] = "anchored", [SPIRV_ROLE_STILL] = "single",
        [SPIRV_ROLE_HIDDEN] = "hidden", [SPIRV_ROLE_WEAPON] = "weapon",     [SPIRV_ROLE_MIRRORED_WEAPON] = "weapon"};
    return key->pass == SPIRV_PASS_SINGLE && key->role == SPIRV_ROLE_WORLD ? "single" : roles[key->role];
}

void inspect_draw(struct command_buffer *cmd, const struct judgement *judgement)
{
    const struct pipeline_facts *facts = &cmd->graphics->facts;
    remark(cmd, "  vertex %016" PRIx64 " fragment %016" PRIx64 "  %-13s  %s",
           facts->position ? facts->position->hash : 0, facts->reader ? facts->reader->hash : 0,
           verdict_name(&judgement->key), judgement->reason);
}

void inspect_dispatch(struct command_buffer *cmd, const struct variant_key *key)
{
    remark(cmd, "compute %016" PRIx64 ": %s", cmd->compute->facts.reader->hash,
           key->pass == SPIRV_PASS_SINGLE ? "single, as it writes no image with two eyes" : "for each eye");
}

void inspect_add(struct inspection **inspection, const char *text)
{
    if (!*inspection && !(*inspection = calloc(1, sizeof **inspection)))
        return;
    struct inspection *all = *inspection;
    if (text[0] != ' ')
        all->pass_start = all->count;
    uint32_t line = all->pass_start;
    while (line < all->count && strcmp(all->lines[line].text, text) != 0)
        line++;
    if (line == MAX_LINES)
        return;
    all->count = MAX(all->count, line + 1);
    all->lines[line].times++;
    (void)snprintf(all->lines[line].text, LINE_BYTES, "%s", text);
}

static void save(const struct inspection *all, uint64_t frame)
{
    char path[PATH_MAX], *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->lines[i].text[0] == ' ')
            (void)fprintf(stream, "%7u x%s\n", all->lines[i].times, all->lines[i].text);
        else
            (void)fprintf(stream, "%s\n", all->lines[i].text);
    }
    if (fclose(stream) || !path_format(path, "%s/%" PRIu64 ".txt", options()->dump_dir, frame) ||
        !file_save(path, text, size))
        log_warn("cannot write the list of frame %" PRIu64 "'s passes", frame);
    free(text);
}

void inspect_end_frame(struct inspection **inspection, uint64_t frame)
{
    if (*inspection && *options()->dump_dir && option_list_has(&options()->dump_frames, frame))
        save(*inspection, frame);
    free(*inspection);
    *inspection = NULL;
}
