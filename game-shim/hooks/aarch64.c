#include "detour.h"

#include <string.h>

/* Half of a branch's, which leaves the other half for what the moved instruction refers to. */
const size_t processor_jump_reach = 1 << 26;
const size_t processor_jump_size = 4;

/* Entered with the detour in x16: any call may lose that and x17, as the linker's veneers use them. The frame holds q0
 * to q31, then x0 to x15, x18 and the detour. */
void detour_entry(void);
__asm__(".pushsection .text\n"
        ".type detour_entry, %function\n"
        ".balign 4\n"
        "detour_entry:\n"
        "  .cfi_startproc\n"
        "  hint 34\n" /* bti c */
        "  stp x29, x30, [sp, -16]!\n"
        "  mov x29, sp\n"
        "  .cfi_def_cfa x29, 16\n"
        "  .cfi_offset x29, -16\n"
        "  .cfi_offset x30, -8\n"
        "  sub sp, sp, 656\n"
        "  .macro pairs operation, kind, size, base, start, first, second, rest:vararg\n"
        "  \\operation \\kind\\first, \\kind\\second, [\\base, \\start + \\size * \\first]\n"
        "  .ifnb \\rest\n"
        "  pairs \\operation, \\kind, \\size, \\base, \\start, \\rest\n"
        "  .endif\n"
        "  .endm\n"
        "  .macro each_register operation\n"
        "  pairs \\operation, q, 16, sp, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "  pairs \\operation, q, 16, sp, 0, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
        "  pairs \\operation, x, 8, x29, -144, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "  \\operation x18, x16, [x29, -16]\n"
        "  .endm\n"
        "  each_register stp\n"
        "  mov x0, x16\n"
        "  mov x1, sp\n"
        "  ldr x17, [x16]\n"
        "  blr x17\n"
        "  tst w0, 0xff\n"
        "  each_register ldp\n"
        "  mov sp, x29\n"
        "  ldp x29, x30, [sp], 16\n"
        "  .cfi_def_cfa sp, 0\n"
        "  .cfi_restore x29\n"
        "  .cfi_restore x30\n"
        "  b.ne 1f\n"
        "  ret\n"
        "1:ldr x17, [x16, 8]\n"
        "  br x17\n"
        "  .cfi_endproc\n"
        ".size detour_entry, . - detour_entry\n"
        ".popsection\n");

#define LOAD_LITERAL(target, distance) (0x58000000U | (distance) / 4 << 5 | (target))
#define BRANCH(distance) (0x14000000U | ((uint32_t)((distance) / 4) & 0x3ffffff))
#define BRANCH_TO_X17 0xd61f0220U

static void add(struct code *code, uint32_t instruction)
{
    code_add(code, &instruction, sizeof instruction);
}

void processor_jump(uint8_t *bytes, const uint8_t *from, const uint8_t *to)
{
    add(&(struct code){bytes}, BRANCH(to - from));
}

void processor_enter(struct code *code, const struct detour *detour)
{
    add(code, LOAD_LITERAL(16, 12));
    add(code, LOAD_LITERAL(17, 16));
    add(code, BRANCH_TO_X17);
    code_add(code, (uint64_t[]){(uintptr_t)detour, (uintptr_t)detour_entry}, 16);
}

static int64_t signed_field(uint32_t instruction, int shift, int bits)
{
    return (int32_t)(instruction << (32 - shift - bits)) >> (32 - bits);
}

/* Where a branch holds its distance. `bits` is 0 for any other instruction, and for a call. */
struct field {
    int shift, bits;
};

static struct field branch_field(uint32_t instruction)
{
    if ((instruction & 0xfc000000) == 0x14000000) /* b */
        return (struct field){0, 26};
    if ((instruction & 0xff000000) == 0x54000000 || (instruction & 0x7e000000) == 0x34000000) /* b.cond, cbz, cbnz */
        return (struct field){5, 19};
    return (struct field){5, (instruction & 0x7e000000) == 0x36000000 ? 14 : 0}; /* tbz, tbnz */
}

static void add_constant(struct code *code, uint32_t target_register, uint64_t value)
{
    add(code, LOAD_LITERAL(target_register, 8));
    add(code, BRANCH(12));
    code_add(code, &value, sizeof value);
}

bool processor_move_start(struct code *code, const uint8_t *function, size_t size, size_t room, char why[MESSAGE_BYTES])
{
    (void)room;
    if ((uintptr_t)function % 4)
        return refuse(why, "the match is not at the start of an instruction");
    const uint32_t *instructions = (const uint32_t *)function;
    for (int64_t i = 0; i < (int64_t)size / 4; i++) {
        struct field field = branch_field(instructions[i]);
        if (field.bits && signed_field(instructions[i], field.shift, field.bits) == -i)
            return refuse(why, "the function loops back to its start");
    }

    uint32_t first = instructions[0];
    struct field field = branch_field(first);
    if (field.bits) {
        /* It now skips the way back, to a branch that reaches further. */
        add(code, (first & ~(((1U << field.bits) - 1) << field.shift)) | 2U << field.shift);
        add(code, BRANCH(function + 4 - code->at));
        add_constant(code, 17, (uintptr_t)function + 4 * signed_field(first, field.shift, field.bits));
        add(code, BRANCH_TO_X17);
        return true;
    }
    if ((first & 0x1f000000) == 0x10000000) { /* adr, adrp */
        int64_t distance = signed_field(first, 5, 19) * 4 + (first >> 29 & 3);
        uintptr_t here = (uintptr_t)function;
        add_constant(code, first & 31, first >> 31 ? here / 4096 * 4096 + distance * 4096 : here + distance);
    } else if ((first & 0x3b000000) == 0x18000000 || (first & 0xfc000000) == 0x94000000) { /* a literal's load, bl */
        return refuse(why, "the function starts with instruction %08x, which cannot be moved", first);
    } else {
        add(code, first);
    }
    add(code, BRANCH(function + 4 - code->at));
    return true;
}
