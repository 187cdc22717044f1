/* Three charts over the time of play. A long log is drawn by the worst second of each column, so no hitch is lost. */
#include "report.h"

#include "base/util.h"

#include <math.h>

enum {
    LEFT = 60,
    COLUMNS = 900,
    HEIGHT = 150,
    STRIDE = 215,
};

struct curve {
    const char *label, *colour;
    float (*value)(const struct report_line *line);
    bool low_is_bad;
};

#define VALUE(name, expression)                                                                                        \
    static float name(const struct report_line *line)                                                                  \
    {                                                                                                                  \
        return expression;                                                                                             \
    }
VALUE(refresh_rate, line->hz)
VALUE(new_images, (line->rendered + line->interpolated) / report_seconds(line))
VALUE(game_frames, line->rendered / report_seconds(line))
VALUE(late, line->late)
VALUE(missed, line->missed)
VALUE(period, 1000 / line->hz)
VALUE(game_cpu, line->game_cpu_ms)
VALUE(game_gpu, line->game_gpu_ms)
VALUE(own_time, line->gpu_ms + line->encode_ms)

static const struct chart {
    const char *title;
    struct curve curves[4];
} charts[] = {
    {"Images a second",
     {{"refresh rate", "#999999", refresh_rate, true},
      {"new images", "#009e73", new_images, true},
      {"game frames", "#0072b2", game_frames, true}}},
    {"Refreshes lost a second", {{"missed", "#cc79a7", missed}, {"late", "#d55e00", late}}},
    {"Milliseconds a frame",
     {{"one refresh", "#999999", period},
      {"game CPU", "#0072b2", game_cpu},
      {"game GPU", "#e69f00", game_gpu},
      {"unflat", "#009e73", own_time}}},
};

/* To a number whose quarters are short. */
static double round_up(double value)
{
    static const double steps[] = {1, 1.2, 1.6, 2, 4, 6, 8, 10};
    double unit = pow(10, floor(log10(fmax(value, 2))));
    size_t i = 0;
    while (i + 1 < COUNT_OF(steps) && steps[i] * unit < fmax(value, 2))
        i++;
    return steps[i] * unit;
}

static void draw_curve(const struct report_log *log, const struct curve *curve, double most, double total_s, FILE *out)
{
    fprintf(out, "<path fill='none' stroke='%s' stroke-width='1.5' d='", curve->colour);
    double time_s = 0;
    for (size_t i = 0; i < log->count;) {
        double from_x = time_s / total_s * COLUMNS;
        float worst = curve->value(&log->lines[i]);
        fputc(i ? 'L' : 'M', out);
        for (; i < log->count && time_s / total_s * COLUMNS < from_x + 1; i++) {
            const float value = curve->value(&log->lines[i]);
            worst = curve->low_is_bad ? fminf(worst, value) : fmaxf(worst, value);
            time_s += report_seconds(&log->lines[i]);
        }
        fprintf(out, "%.1f %.1fH%.1f", from_x, HEIGHT * (1 - worst / most), time_s / total_s * COLUMNS);
    }
    fputs("'/>\n", out);
}

static void draw_chart(const struct report_log *log, const struct chart *chart, double total_s, FILE *out)
{
    const struct curve *end = chart->curves;
    double most = 0;
    for (; end < chart->curves + COUNT_OF(chart->curves) && end->label; end++)
        for (size_t i = 0; i < log->count; i++)
            most = fmax(most, end->value(&log->lines[i]));
    most = round_up(most * 1.02);
    fprintf(out, "<text y='-12' font-weight='bold'>%s</text>\n", chart->title);
    for (int step = 0; step <= 4; step++) {
        long at_s = lround(total_s * step / 4);
        int x = COLUMNS * step / 4, y = HEIGHT * (4 - step) / 4;
        fprintf(out, "<path stroke='#e4e4e4' d='M0 %dH%dM%d 0V%d'/>\n", y, COLUMNS, x, HEIGHT);
        fprintf(out, "<text x='-6' y='%d' text-anchor='end'>%g</text>\n", y + 4, most * step / 4);
        fprintf(out, "<text x='%d' y='%d' text-anchor='middle'>%ld:%02ld:%02ld</text>\n", x, HEIGHT + 18, at_s / 3600,
                at_s / 60 % 60, at_s % 60);
    }
    for (const struct curve *curve = chart->curves; curve < end; curve++) {
        fprintf(out, "<text x='%d' y='-12' fill='%s'>%s</text>\n", 300 + 120 * (int)(curve - chart->curves),
                curve->colour, curve->label);
        draw_curve(log, curve, most, total_s, out);
    }
}

void report_plot(const struct report_log *log, FILE *out)
{
    double total_s = 0;
    for (size_t i = 0; i < log->count; i++)
        total_s += report_seconds(&log->lines[i]);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            LEFT + COLUMNS + 40, STRIDE * (int)COUNT_OF(charts) + 10);
    for (size_t i = 0; i < COUNT_OF(charts); i++) {
        fprintf(out, "<g transform='translate(%d %d)'>\n", LEFT, 40 + STRIDE * (int)i);
        draw_chart(log, &charts[i], total_s, out);
        fputs("</g>\n", out);
    }
    fputs("</svg>\n", out);
}
