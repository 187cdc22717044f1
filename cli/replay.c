/* `unflat inspect --replay`: decides a capture's frames and analyses its shaders again, with no game or driver. */
#include "capture_contents.h"
#include "command.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "classify/replay.h"
#include "trace/saved_shader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_from(void *fd, void *data, size_t size)
{
    return file_read_all(*(int *)fd, data, size);
}

static const char *find_damage(const struct capture *capture)
{
    struct saved_shader shader;
    uint64_t code_bytes = 0;
    for (uint32_t i = 0; i < capture->count; i++) {
        if (capture->sections[i].kind != SECTION_SHADER)
            continue;
        if (!saved_shader_read(capture, &capture->sections[i], &shader))
            return "a shader in it is impossible";
        code_bytes += shader.source.word_count * sizeof *shader.source.words;
    }
    /* Shaders share code, so a small file could ask for hours of analysis. */
    return code_bytes > CAPTURE_MAX_BYTES ? "its shaders add up to more than a capture can hold"
                                          : replay_check(capture);
}

static bool load(struct capture *capture, const char *path)
{
    char why[CAPTURE_WHY_BYTES] = "it is not a plain file";
    struct stat file;
    /* Without O_NONBLOCK a named pipe would hold this for ever. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return complain(false, "cannot read %s: %m", path);
    const bool is_read =
        fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && capture_read(capture, read_from, &fd, saved_layout(), why);
    const bool has_more = is_read && lseek(fd, 0, SEEK_CUR) != file.st_size;
    close(fd);
    if (!is_read)
        return complain(false, "cannot replay %s: %s", path, why);
    const char *damage = has_more ? "it goes on past its end" : find_damage(capture);
    return !damage || complain(false, "cannot replay %s: it is damaged: %s", path, damage);
}

/* The names are a stranger's, so nothing of the user's is replaced. */
static bool extract(struct capture *capture, const char *folder)
{
    char path[PATH_MAX];
    for (struct capture_section *each = capture->sections; each < capture->sections + capture->count; each++) {
        if (!each->name[0])
            continue;
        if (each->kind == SECTION_TEXT)
            text_make_lines_printable(each->data, each->size);
        errno = ENAMETOOLONG;
        const bool has_path = path_format(path, "%s/%s", folder, each->name) && file_make_parent(path);
        const int fd = has_path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
        const bool written = fd >= 0 && file_write_all(fd, each->data, each->size);
        if (fd < 0 || close(fd) != 0 || !written)
            return complain(false, "cannot write %s/%s: %m", folder, each->name);
    }
    return true;
}

/* Returns whether the analysis is as it was in the game. */
static bool analyse_again(const struct saved_shader *shader)
{
    char description[SPIRV_DESCRIPTION_BYTES];
    const char *why = NULL;
    struct spirv_shader *analysis = spirv_shader_create(&shader->source, &why);
    saved_shader_describe(analysis, description);
    spirv_shader_destroy(analysis);
    print_line("shader %016" PRIx64 ": %s", shader->hash, description);
    const bool is_same = strcmp(description, shader->description) == 0;
    if (!is_same)
        print_line("DIFFERS in shader %016" PRIx64 ": it was %.*s", shader->hash, SPIRV_DESCRIPTION_BYTES,
                   shader->description);
    return is_same;
}

static int print_replay(struct capture *capture, uint64_t frame)
{
    struct replay_totals totals = {0};
    struct saved_shader shader;
    unsigned shader_count = 0;
    print_line("made by: unflat %s", capture->build);
    capture_print_contents(capture);
    putchar('\n');
    if (!replay_frames(capture, frame, stdout, &totals))
        return complain(EXIT_FAULT, "there is no memory for the replay");
    if (!totals.frames)
        return complain(EXIT_FAULT, "the capture has no frame %" PRIu64 "; without --frame, all are printed", frame);
    for (const struct capture_section *each = capture->sections; each < capture->sections + capture->count; each++) {
        if (each->kind != SECTION_SHADER || !saved_shader_read(capture, each, &shader))
            continue;
        shader_count++;
        if (!analyse_again(&shader))
            totals.differences++;
    }
    capture_print_text(capture, CAPTURE_GIVE_UPS);
    printf("\nunflat %s has made %" PRIu64 " verdicts and analysed %u shaders again. ", build_id(), totals.verdicts,
           shader_count);
    if (totals.differences)
        printf("Differences from the game: %" PRIu64 ".\n", totals.differences);
    else
        puts("Nothing differs from the game.");
    return 0;
}

int command_replay(int argc, char **argv)
{
    static const struct option flags[] = {{"replay", required_argument, NULL, 'r'},
                                          {"extract", required_argument, NULL, 'e'},
                                          {"frame", required_argument, NULL, 'f'},
                                          {0}};
    const char *path = NULL, *folder = NULL, *frame = NULL;
    for (int flag; (flag = next_flag(argc, argv, "", flags)) != -1;) {
        if (flag == 'r')
            path = optarg;
        else if (flag == 'e')
            folder = optarg;
        else if (flag == 'f')
            frame = optarg;
        else
            return EXIT_USAGE;
    }
    const uint64_t number = frame ? strtoull(frame, NULL, 10) : 0;
    if (frame && (!number || frame[strspn(frame, "0123456789")]))
        return complain(EXIT_USAGE, "--frame takes the number of one frame, counting from 1, not '%s'", frame);
    if (!path || optind < argc || (folder && !*folder))
        return complain(EXIT_USAGE,
                        "name one capture: unflat inspect --replay FILE [--frame NUMBER] [--extract FOLDER]");
    struct capture capture = {0};
    const bool is_ready = load(&capture, path) && (!folder || extract(&capture, folder));
    const int status = is_ready ? print_replay(&capture, number) : EXIT_FAULT;
    if (!status && folder)
        print_line("Its pictures, texts and shaders are in %s", folder);
    capture_finish(&capture);
    return status;
}
