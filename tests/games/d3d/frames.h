/* The command line, and what each frame shows: the game as it is played, or one picture of the ground truth for each
 * eye= and backdrop=. The truth shares no arithmetic with the layer. */
#pragma once

#include "common.h"

#include <string.h>

#define NEAR_M 0.1f
#define FAR_M 200.0f
#define CAMERA_HEIGHT_M 1.6f

struct frame {
    int number; /* from 0 */
    int time;
    bool has_world, has_hud;
    const char *truth; /* the picture's path is this, its number and .ppm; NULL in play */
    float background[4];
    struct matrix view, projection, from_clip;
};

/* What follows `name=` in the argument of that name that has `skipped` before it, or NULL. */
static inline const char *argument(const char *name, int skipped)
{
    size_t length = strlen(name);
    for (int i = 1; i < __argc; i++) {
        const char *word = __argv[i];
        if (strncmp(word, name, length) == 0 && word[length] == '=' && skipped-- == 0)
            return word + length + 1;
    }
    return NULL;
}

static inline bool switched_on(const char *name)
{
    for (int i = 1; i < __argc; i++)
        if (strcmp(__argv[i], name) == 0)
            return true;
    return false;
}

/* A misspelt switch would test nothing. `known` has a space on both sides of each. */
static inline void check_switches(const char *known)
{
    for (int i = 1; i < __argc; i++) {
        char spaced[64];
        snprintf(spaced, sizeof spaced, " %s ", __argv[i]);
        if (!strchr(__argv[i], '=') && strtol(__argv[i], NULL, 10) <= 0 && !strstr(known, spaced)) {
            fprintf(stderr, "%s is not one of this game's switches:%s\n", __argv[i], known);
            exit(2);
        }
    }
}

static inline void read_numbers(const char *text, float *numbers, int count)
{
    for (int i = 0; text && i < count; i++) {
        char *end;
        numbers[i] = strtof(text, &end);
        text = *end == ',' ? end + 1 : NULL;
    }
}

static inline struct size window_size(void)
{
    float size[2] = {WIDTH, HEIGHT};
    read_numbers(argument("size", 0), size, 2);
    return (struct size){(UINT)size[0], (UINT)size[1]};
}

/* At 67%, as an upscaler's quality mode has it. */
static inline struct size scene_size(void)
{
    struct size window = window_size();
    return switched_on("upscaled") ? (struct size){window.width * 2 / 3, window.height * 2 / 3} : window;
}

/* From the camera, in OpenXR's axes and order. The angles are radians. */
struct eye {
    float position[3], orientation[4], left, right, up, down;
};

static inline void look_from(struct frame *frame, struct eye eye)
{
    /* Direct3D's z points the other way. */
    float x = -eye.orientation[0], y = -eye.orientation[1], z = eye.orientation[2], w = eye.orientation[3];
    struct matrix turn = {{{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
                           {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
                           {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)},
                           {0, 0, 0, 1}}};
    struct matrix turn_back;
    for (int i = 0; i < 16; i++)
        turn_back.m[i / 4][i % 4] = turn.m[i % 4][i / 4];
    const float place[3] = {eye.position[0], eye.position[1] + CAMERA_HEIGHT_M, -eye.position[2]};
    frame->view = multiply(placed(-place[0], -place[1], -place[2], 1, 0), turn_back);

    float half_width = (tanf(eye.right) - tanf(eye.left)) / 2, centre_x = tanf(eye.left) + half_width;
    float half_height = (tanf(eye.up) - tanf(eye.down)) / 2, centre_y = tanf(eye.down) + half_height;
    float slope = FAR_M / (FAR_M - NEAR_M), offset = -NEAR_M * slope;
    frame->projection = (struct matrix){{{1 / half_width},
                                         {0, 1 / half_height},
                                         {-centre_x / half_width, -centre_y / half_height, slope, 1},
                                         {0, 0, offset}}};
    struct matrix unprojection = {
        {{half_width}, {0, half_height}, {0, 0, 0, 1 / offset}, {centre_x, centre_y, 1, -slope / offset}}};
    frame->from_clip = multiply(multiply(unprojection, turn), placed(place[0], place[1], place[2], 1, 0));
}

static inline bool next_truth(struct frame *frame)
{
    const char *eye_text = argument("eye", frame->number), *backdrop = argument("backdrop", frame->number);
    frame->has_world = eye_text;
    frame->has_hud = !eye_text;
    if (eye_text) {
        float n[11] = {0};
        read_numbers(eye_text, n, 11);
        look_from(frame, (struct eye){{n[0], n[1], n[2]}, {n[3], n[4], n[5], n[6]}, n[7], n[8], n[9], n[10]});
    }
    for (int i = 0; !eye_text && i < 3; i++)
        read_numbers(backdrop, &frame->background[i], 1);
    return eye_text || backdrop;
}

/* False when the game is to end. */
static inline bool next_frame(struct frame *frame)
{
    static int number;
    MSG message;
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE))
        DispatchMessageA(&message);

    float time = (float)number;
    read_numbers(argument("time", 0), &time, 1);
    *frame = (struct frame){number, (int)time, true, true, argument("truth", 0), {0.45f, 0.6f, 0.8f, 1}};
    number++;
    const float up = (float)M_PI / 6, right = atanf(tanf(up) * WIDTH / HEIGHT);
    look_from(frame, (struct eye){.orientation[3] = 1, -right, right, up, -up});
    if (frame->truth)
        return next_truth(frame);
    long last = __argc > 1 ? strtol(__argv[1], NULL, 10) : 0;
    return last <= 0 || number <= last;
}

static inline DWORD packed_background(const struct frame *frame)
{
    DWORD packed = 0xff;
    for (int i = 0; i < 3; i++)
        packed = packed << 8 | (DWORD)lroundf(frame->background[i] * 255);
    return packed;
}

/* From the back buffer's rows, whose pixels are blue, green, red and one more byte. */
static inline void save_truth(const struct frame *frame, const void *rows, size_t pitch)
{
    char path[MAX_PATH];
    snprintf(path, sizeof path, "%s%d.ppm", frame->truth, frame->number);
    FILE *file = fopen(path, "wb");
    CHECK(file ? S_OK : E_FAIL);
    struct size size = window_size();
    fprintf(file, "P6 %u %u 255\n", size.width, size.height);
    for (size_t y = 0; y < size.height; y++) {
        for (size_t x = 0; x < size.width; x++) {
            const BYTE *pixel = (const BYTE *)rows + y * pitch + x * 4;
            fwrite((BYTE[]){pixel[2], pixel[1], pixel[0]}, 3, 1, file);
        }
    }
    CHECK(fclose(file) ? E_FAIL : S_OK);
}

/* Before Direct3D 10 a picture lies half a pixel to the right and down. The truth has the half pixel of the game's
 * window, whatever its own size. */
static inline struct matrix with_half_pixel(struct matrix projection)
{
    struct size size = window_size();
    return multiply(projection,
                    placed(1.0f / WIDTH - 1 / (float)size.width, 1 / (float)size.height - 1.0f / HEIGHT, 0, 1, 0));
}
