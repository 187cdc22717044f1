/* `unflat report`: a verdict on a log's timing, with its figures. */
#include "report.h"

#include "command.h"

#include "base/files.h"
#include "base/log_file.h"
#include "base/text.h"
#include "base/util.h"
#include "pacing/statistics.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_LIMIT_BYTES (1 << 30)
/* Shares of all refreshes that still feel smooth: those with a late image, and those that the game had no frame for. */
#define LOST_SHARE 0.005
#define SHORT_SHARE 0.03

struct totals {
    double seconds, stalled_s, blind_s;
    double ticks, rendered, interpolated, repeats, late, missed, flips;
    double lost[CAUSES];     /* refreshes that were late or missed */
    double short_of[CAUSES]; /* frames that the game should have drawn */
    bool native, unheld;
};

static const struct {
    const char *subject, *advice, *native_advice;
} verdicts[CAUSES] = {
    [CAUSE_GAME] =
        {"the game is too slow on the CPU",
         "Turn its own frame cap off, lower its draw distance or detail, or set half_rate = true for an even rate.",
         "Lower its draw distance or detail, or choose a lower refresh rate."},
    [CAUSE_GPU] = {"the GPU is overloaded",
                   "Lower resolution_scale or the game's graphics settings, or set half_rate = true or a lower "
                   "refresh_rate.",
                   "Lower the app's resolution or graphics settings, or try wait_for_gpu = false."},
    [CAUSE_LAYER] = {"the layer was slow, or was kept off the CPU",
                     "Close other programs, turn dump_frames off, and try frame_pacing = pipelined.",
                     "Close other programs, and try a smaller end_phase offset."},
    [CAUSE_COMPOSITOR] =
        {"the compositor held frames up",
         "Turn the runtime's motion smoothing and throttling off, close overlays, and check the link to "
         "the headset.",
         NULL},
};

/* For a line that names no cause, its times must do. */
static enum cause guess_cause(const struct report_line *line)
{
    float half_period_ms = 500 / line->hz;
    if (fmaxf(line->gpu_ms, line->encode_ms) < half_period_ms)
        return CAUSE_COMPOSITOR;
    return line->gpu_ms > line->encode_ms ? CAUSE_GPU : CAUSE_LAYER;
}

/* A game that is bound by the GPU also waits for it on the CPU, so its CPU time says little. */
static enum cause cause_of_slowness(const struct report_line *line)
{
    float gpu_ms = line->game_gpu_ms + line->gpu_ms;
    return gpu_ms > 800 / line->wanted_fps && gpu_ms > 0.7F * line->game_cpu_ms ? CAUSE_GPU : CAUSE_GAME;
}

static void add_line(struct totals *totals, const struct report_line *line)
{
    float seconds = report_seconds(line), lost = line->late + line->missed;
    const float named[CAUSES] = {line->by_game, line->by_gpu, line->by_layer, line->by_compositor};
    float unnamed = lost;
    for (int cause = 0; cause < CAUSES; cause++) {
        totals->lost[cause] += named[cause];
        unnamed -= named[cause];
    }
    totals->lost[guess_cause(line)] += fmaxf(unnamed, 0);
    /* A game that draws next to nothing is loading or paused. One frame may fall either side of a line's end. */
    float shortfall = line->wanted_fps * seconds - line->rendered - lost;
    if (line->rendered < 2 * seconds && lost < line->ticks / 2)
        totals->stalled_s += seconds;
    else if (shortfall > 1)
        totals->short_of[cause_of_slowness(line)] += shortfall;

    totals->seconds += seconds;
    totals->blind_s += line->held && line->blind ? seconds : 0;
    totals->ticks += line->ticks;
    totals->rendered += line->rendered;
    totals->interpolated += line->interpolated;
    totals->repeats += line->repeats;
    totals->late += line->late;
    totals->missed += line->missed;
    totals->flips += line->flips;
    totals->native = line->native;
    totals->unheld = !line->held;
}

/* Above 1, the cause alone spoils the play. */
static double harm(const struct totals *totals, int cause)
{
    return (totals->lost[cause] / LOST_SHARE + totals->short_of[cause] / SHORT_SHARE) / totals->ticks;
}

static void print_cause(const struct totals *totals, int cause, const char *heading)
{
    const char *native_advice = totals->native ? verdicts[cause].native_advice : NULL;
    printf("%s: %s.\n  Because of it, %.0f refreshes were late or missed and %.0f game frames were not drawn.\n  %s\n",
           heading, verdicts[cause].subject, totals->lost[cause], totals->short_of[cause],
           native_advice ? native_advice : verdicts[cause].advice);
}

static void print_verdict(const struct totals *totals)
{
    int worst = 0;
    double all = 0;
    for (int cause = 0; cause < CAUSES; cause++) {
        all += harm(totals, cause);
        worst = harm(totals, cause) > harm(totals, worst) ? cause : worst;
    }
    bool flipping = totals->flips > 0.01 * totals->ticks;
    if (totals->stalled_s > 0.9 * totals->seconds)
        puts("Verdict: the game drew almost nothing.\n  It was loading, paused or stuck; the log's warnings may say "
             "why.");
    else if (all > 1)
        print_cause(totals, worst, "Verdict");
    else
        puts(flipping ? "Verdict: on time, but uneven." : "Verdict: smooth.\n  Nothing needs changing.");
    for (int cause = 0; cause < CAUSES; cause++)
        if (cause != worst && harm(totals, cause) > fmax(1, harm(totals, worst) / 5))
            print_cause(totals, cause, "Also");
    if (flipping)
        printf("%.1f%% of hand-overs changed sides of the compositor's update, which shows as judder.\n  %s\n",
               100 * totals->flips / totals->ticks,
               totals->unheld ? "Set end_phase = after." : "Try a larger offset, as in end_phase = after:800.");
    if (totals->blind_s > totals->seconds / 2)
        puts("The end phase had no timing from OpenVR, so it was a guess.\n  Off SteamVR, set end_phase = auto; on it, "
             "the log's warnings say why.");
}

static int compare(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void print_percentiles(const struct report_log *log)
{
    static const struct {
        const char *label;
        size_t offset;
    } rows[] = {{"game frames", offsetof(struct report_line, rendered)},
                {"game CPU, ms", offsetof(struct report_line, game_cpu_ms)},
                {"game GPU, ms", offsetof(struct report_line, game_gpu_ms)},
                {"unflat GPU, ms", offsetof(struct report_line, gpu_ms)},
                {"unflat CPU, ms", offsetof(struct report_line, encode_ms)},
                {"wake to hand-over, ms", offsetof(struct report_line, end_ms)},
                {"pose age, ms", offsetof(struct report_line, pose_age_ms)}};
    static const size_t percents[] = {50, 95, 99, 100};
    float *values = malloc(log->count * sizeof *values);
    printf("\n%-24s%9s%9s%9s%9s\n", "Each second", "50%", "95%", "99%", "worst");
    for (size_t row = 0; values && row < COUNT_OF(rows); row++) {
        for (size_t i = 0; i < log->count; i++)
            memcpy(&values[i], (const char *)&log->lines[i] + rows[row].offset, sizeof *values);
        qsort(values, log->count, sizeof *values, compare);
        if (values[log->count - 1] == 0)
            continue;
        printf("%-24s", rows[row].label);
        for (size_t i = 0; i < COUNT_OF(percents); i++) {
            size_t rank = (log->count * percents[i] + 99) / 100;
            /* Of frames, fewer is worse. */
            printf("%9.*f", row ? 2 : 0, values[row ? rank - 1 : log->count - rank]);
        }
        putchar('\n');
    }
    free(values);
}

static void print_report(const struct report_log *log)
{
    struct totals totals = {0};
    const struct report_line *worst = log->lines;
    for (const struct report_line *line = log->lines; line < log->lines + log->count; line++) {
        add_line(&totals, line);
        worst = line->late + line->missed > worst->late + worst->missed ? line : worst;
    }
    print_verdict(&totals);
    double percent = 100 / totals.ticks;
    printf("\n%.0f s of play at %.0f Hz: %.1f%% game frames, %.1f%% synthesised, %.1f%% repeated.\n", totals.seconds,
           totals.ticks / totals.seconds, totals.rendered * percent, totals.interpolated * percent,
           totals.repeats * percent);
    printf("Late: %.0f (%.2f%%). Missed: %.0f (%.2f%%).", totals.late, totals.late * percent, totals.missed,
           totals.missed * percent);
    if (worst->late + worst->missed > 0)
        printf(" The worst second lost %.0f, at t=%.1f.", worst->late + worst->missed, worst->t);
    putchar('\n');
    if (totals.stalled_s > 0 || log->hidden || log->broken)
        printf("Loading or paused: %.0f s. Not shown: %zu s. Lines that could not be read: %zu.\n", totals.stalled_s,
               log->hidden, log->broken);
    print_percentiles(log);
}

static bool read_file(struct report_log *log, const char *path)
{
    /* Without blocking, in case it is a pipe. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    FILE *file = fd >= 0 ? fdopen(fd, "r") : NULL;
    struct stat about;
    if (!file)
        return complain(false, "cannot read %s: %m", path);
    bool fits = fstat(fd, &about) == 0 && S_ISREG(about.st_mode) && about.st_size <= FILE_LIMIT_BYTES;
    bool whole = fits && report_read(log, file);
    fclose(file);
    if (!fits)
        return complain(false, "%s is not a plain file of up to 1 GB", path);
    return whole || complain(false, "%s has more than %d timing lines", path, REPORT_LINES_MAX);
}

static int save_plot(const struct report_log *log, const char *path)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out)
        report_plot(log, out);
    int status = out && fclose(out) == 0 && file_save(path, text, size) ? 0 : EXIT_FAULT;
    if (status)
        complain(status, "cannot write the plot %s: %m", path);
    else
        print_line("Plot: %s", path);
    free(text);
    return status;
}

int command_report(int argc, char **argv)
{
    static const struct option flags[] = {{"plot", required_argument, NULL, 'p'}, {0}};
    char newest[PATH_MAX], older[PATH_MAX], usual_plot[PATH_MAX];
    const char *plot = path_user(usual_plot, USER_STATE, "unflat/report.svg") ? usual_plot : NULL;
    for (int flag; (flag = next_flag(argc, argv, "", flags)) != -1; plot = optarg)
        if (flag == '?')
            return EXIT_USAGE;
    if (argc - optind > 1)
        return complain(EXIT_USAGE, "name one log at most");
    if (plot && !text_ends_with(plot, ".svg"))
        return complain(EXIT_USAGE, "the plot is SVG, so its name must end in .svg");
    if (optind == argc && !log_file_newest(newest))
        return complain(EXIT_FAULT, "there is no log yet; play a game first, or name a log");
    const char *path = optind < argc ? argv[optind] : newest;

    struct report_log log = {0};
    int status = EXIT_FAULT;
    /* A long run's log goes on in a new file, and its first part gets this name. */
    bool has_older = path_format(older, "%s.1", path) && access(older, F_OK) == 0;
    if ((has_older && !read_file(&log, older)) || !read_file(&log, path)) {
        free(log.lines);
        return status;
    }
    if (log.count) {
        print_report(&log);
        putchar('\n');
        print_line("Log: %s", path);
        status = plot ? save_plot(&log, plot) : 0;
    } else {
        complain(status, "%s has no timing: %s", path,
                 log.hidden ? "the runtime never showed the session" : "no headset showed the game for a whole second");
    }
    free(log.lines);
    return status;
}
