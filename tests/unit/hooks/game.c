#include "game.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noinline, noclone, no_icf))
#endif
#define SHOWN __attribute__((visibility("default")))

int game_cull_count;
SHOWN struct camera *game_camera;
static float projection;

SHOWN APART void game_set_fov(float fov)
{
    projection = 1 / fov;
}

float call_set_fov(float fov)
{
    game_set_fov(fov);
    return 1 / projection;
}

SHOWN APART bool game_is_culled(int distance)
{
    game_cull_count++;
    return distance > 100;
}

bool call_is_culled(int distance)
{
    return !game_is_culled(distance + 1) == false;
}

SHOWN APART double game_many(int a, long b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l, int m,
                             int n, short o, long p)
{
    return (double)(a + b + c + d + e + f + g + h + i + j + k + l + m + n + 1000 * o) + (p == INT64_MAX - 2 ? 0.5 : 0);
}

SHOWN APART float game_floats(float a, double b, int c, float d, float e, float f, float g, float h, float i, float j,
                              double k)
{
    return (float)(a + b + c + (double)(d + e + f + g + h + i + 100 * j) + 1000 * k);
}

float call_floats(void)
{
    return game_floats(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) + 1;
}

double call_many(void)
{
    return game_many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, INT64_MAX - 2) + 0.25;
}

SHOWN APART int8_t game_narrow(int8_t a, double b, uint16_t c)
{
    return (int8_t)(a + (int)b + c / 1000);
}

int call_narrow(void)
{
    return game_narrow(-100, 2, 60000);
}

SHOWN APART float game_render(const struct camera *camera)
{
    return camera ? camera->fov * 2 : -1;
}

float call_render(struct camera *camera)
{
    return game_render(camera) + 1;
}

APART static long mix(long value)
{
    return (value ^ 0x5bd1e995) * 0x1234567 + 0x7654321;
}
const void *const game_mix = (const void *)mix;

double call_mix(long seed)
{
    long a = seed, b = seed * 3, c = seed * 5, d = seed * 7, e = seed * 11;
    double x = (double)seed, y = x / 3, z = x / 7;
    for (int i = 0; i < seed; i++) {
        a = mix(a) & 0xffff;
        b += a, c ^= b, d += c, e ^= d;
        x += (double)a, y += x / 2, z += y / 4;
    }
    return (double)(a + b + c + d + e) + x + y + z;
}

#define TWIN(name)                                                                                                     \
    APART static long name(long value)                                                                                 \
    {                                                                                                                  \
        return (value ^ 0x1badcafe) * 0x2468ace + 0x1357;                                                              \
    }
TWIN(twin)
TWIN(other_twin)
const void *const game_twins[] = {(const void *)twin, (const void *)other_twin};

long call_twins(long value)
{
    return twin(value) - other_twin(value);
}

SHOWN APART int game_unwinds(int (*callback)(void))
{
    volatile int one = 1;
    return callback() + one;
}

#define FUNCTION(name, body)                                                                                           \
    __asm__(".text\n.balign 16\n.globl " #name "\n.type " #name ", %function\n" #name ":\n.cfi_startproc\n" body       \
            "\n.cfi_endproc\n.balign 16\n")
__asm__(".pushsection .data\n.balign 4\nseven: .long 7\n.popsection\n");
#ifdef __x86_64__
FUNCTION(game_loads, "imul $1, seven(%rip), %eax; test %edi, %edi; jz 1f; add $2, %eax; 1: ret");
FUNCTION(game_tests, "test %edi, %edi; jz 1f; mov $9, %eax; ret; 1: mov $7, %eax; ret");
FUNCTION(game_jumps, "call game_tests; ret");
FUNCTION(game_loops, "xor %eax, %eax; 2: or %edi, %eax; shr %edi; jnz 2b; mov %eax, %edi; jmp game_tests");
FUNCTION(game_tiny, "lea 7(%rdi), %eax; ret");
FUNCTION(game_keeps, "mov (%rsi), %eax; add %edi, %eax; nop; ret");
FUNCTION(game_is_kept, "push %rdi; call game_keeps; pop %rax; sub %edi, %eax; ret");
FUNCTION(game_wide_is_kept, ".irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                            "vcmptrueps %ymm\\i, %ymm\\i, %ymm\\i\n"
                            ".endr\n"
                            "call game_keeps\n"
                            ".irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                            "vandps %ymm\\i, %ymm0, %ymm0\n"
                            ".endr\n"
                            "vmovmskps %ymm0, %eax; vzeroupper; ret");
#else
FUNCTION(game_loads, "adrp x1, seven; ldr w1, [x1, :lo12:seven]; cbz w0, 1f; add w1, w1, 2; 1: mov w0, w1; ret");
FUNCTION(game_tests, "cbz w0, 1f; mov w0, 9; ret; 1: mov w0, 7; ret");
FUNCTION(game_jumps, "b game_tests");
FUNCTION(game_loops, "2: lsr w0, w0, 1; cmp w0, 1; b.hi 2b; b game_tests");
FUNCTION(game_tiny, "add w0, w0, 7; ret");
FUNCTION(game_keeps, "ldr w2, [x1]; ret");
FUNCTION(game_is_kept, "stp x0, x30, [sp, -16]!; bl game_keeps; ldp x1, x30, [sp], 16; sub w0, w0, w1; ret");
#endif
