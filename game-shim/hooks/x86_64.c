#include "detour.h"

#include <capstone.h>
#include <string.h>

/* Half of a jump's, which leaves the other half for what the moved instructions refer to. */
const size_t processor_jump_reach = 1 << 30;
const size_t processor_jump_size = 5;

/* Entered with the detour on top of the return address. The stack's alignment is not relied on. The last jump reads
 * from the red zone, which signals leave alone. */
void detour_entry(void);
__asm__(".pushsection .text\n"
        ".type detour_entry, @function\n"
        ".balign 16\n"
        "detour_entry:\n"
        "  .cfi_startproc\n"
        "  .cfi_def_cfa_offset 16\n"
        "  push %rbp\n"
        "  .cfi_def_cfa_offset 24\n"
        "  .cfi_offset %rbp, -24\n"
        "  mov %rsp, %rbp\n"
        "  .cfi_def_cfa_register %rbp\n"
        "  .irp r, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi\n"
        "  push %\\r\n"
        "  .endr\n"
        "  sub $256, %rsp\n"
        "  .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "  movups %xmm\\i, 16 * \\i(%rsp)\n"
        "  .endr\n"
        "  mov 8(%rbp), %rdi\n"
        "  mov %rsp, %rsi\n"
        "  and $-16, %rsp\n"
        "  call *(%rdi)\n"
        "  .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "  movups 16 * \\i - 328(%rbp), %xmm\\i\n"
        "  .endr\n"
        "  mov 8(%rbp), %rdi\n"
        "  mov 8(%rdi), %rdi\n"
        "  mov %rdi, 8(%rbp)\n"
        "  test %al, %al\n"
        "  lea -72(%rbp), %rsp\n"
        "  .irp r, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11, rbp\n"
        "  pop %\\r\n"
        "  .endr\n"
        "  .cfi_def_cfa %rsp, 16\n"
        "  .cfi_restore %rbp\n"
        "  lea 8(%rsp), %rsp\n"
        "  .cfi_def_cfa_offset 8\n"
        "  jnz 1f\n"
        "  ret\n"
        "1:jmp *-8(%rsp)\n"
        "  .cfi_endproc\n"
        ".size detour_entry, . - detour_entry\n"
        ".popsection\n");

void processor_jump(uint8_t *bytes, const uint8_t *from, const uint8_t *to)
{
    int32_t distance = (int32_t)(to - from - (ptrdiff_t)processor_jump_size);
    bytes[0] = 0xe9;
    memcpy(bytes + 1, &distance, sizeof distance);
}

static void add_jump(struct code *code, uint64_t to)
{
    processor_jump(code->at, code->at, (const uint8_t *)to);
    code->at += processor_jump_size;
}

/* push 6(%rip); jmp *8(%rip); and the two words. */
static void add_push_and_jump(struct code *code, uint64_t pushed, uint64_t to)
{
    code_add(code, (uint8_t[]){0xff, 0x35, 6, 0, 0, 0, 0xff, 0x25, 8, 0, 0, 0}, 12);
    code_add(code, (uint64_t[]){pushed, to}, 16);
}

void processor_enter(struct code *code, const struct detour *detour)
{
    add_push_and_jump(code, (uintptr_t)detour, (uintptr_t)detour_entry);
}

/* 0 for anything but a direct jump or call. */
static uint64_t branch_target(csh decoder, const cs_insn *instruction)
{
    const cs_x86_op *operand = &instruction->detail->x86.operands[0];
    bool branches = cs_insn_group(decoder, instruction, CS_GRP_JUMP) || instruction->id == X86_INS_CALL ||
                    cs_insn_group(decoder, instruction, CS_GRP_BRANCH_RELATIVE);
    return branches && operand->type == X86_OP_IMM ? (uint64_t)operand->imm : 0;
}

static bool move_branch(struct code *code, const cs_insn *instruction, uint64_t target)
{
    const uint8_t *opcode = instruction->detail->x86.opcode;
    bool short_condition = (opcode[0] & 0xf0) == 0x70, long_condition = opcode[0] == 0x0f && (opcode[1] & 0xf0) == 0x80;
    if (instruction->id == X86_INS_CALL) {
        /* It returns to the function itself, where an exception can be unwound. */
        add_push_and_jump(code, instruction->address + instruction->size, target);
        return true;
    }
    if (short_condition || long_condition)
        code_add(code, (uint8_t[]){0x70 | ((opcode[long_condition] & 0xf) ^ 1), (uint8_t)processor_jump_size}, 2);
    else if (instruction->id != X86_INS_JMP)
        return false;
    add_jump(code, target);
    return true;
}

static bool move_instruction(struct code *code, csh decoder, const cs_insn *instruction)
{
    const cs_x86 *x86 = &instruction->detail->x86;
    uint64_t target = branch_target(decoder, instruction);
    if (target || instruction->id == X86_INS_CALL)
        return target && move_branch(code, instruction, target);
    uint8_t *moved = code->at;
    code_add(code, instruction->bytes, instruction->size);
    for (const cs_x86_op *operand = x86->operands; operand < x86->operands + x86->op_count; operand++) {
        if (operand->type != X86_OP_MEM || operand->mem.base != X86_REG_RIP)
            continue;
        /* The displacement follows the ModRM byte. */
        uint8_t *field = moved + x86->encoding.modrm_offset + 1;
        int64_t distance = operand->mem.disp + (int64_t)(instruction->address - (uintptr_t)moved);
        if (distance != (int32_t)distance || memcmp(field, &operand->mem.disp, sizeof(int32_t)) != 0)
            return false;
        memcpy(field, &distance, sizeof(int32_t));
    }
    return true;
}

static bool move_start(struct code *code, csh decoder, cs_insn *instruction, const uint8_t *function, size_t size,
                       size_t room, char why[MESSAGE_BYTES])
{
    const uint8_t *at = function;
    uint64_t address = (uintptr_t)function, start = address;
    while (address - start < processor_jump_size) {
        bool beyond = address - start >= size;
        if (!cs_disasm_iter(decoder, &at, &room, &address, instruction))
            return refuse(why, "the function starts with an instruction that is not known");
        if (beyond && instruction->id != X86_INS_NOP && instruction->id != X86_INS_INT3)
            return refuse(why, "the function is too short to hold a jump");
        if (!move_instruction(code, decoder, instruction))
            return refuse(why, "the function starts with '%s %.64s', which cannot be moved", instruction->mnemonic,
                          instruction->op_str);
    }
    add_jump(code, address);

    at = function;
    for (address = start; cs_disasm_iter(decoder, &at, &size, &address, instruction);)
        if (instruction->id != X86_INS_CALL && branch_target(decoder, instruction) - start < processor_jump_size)
            return refuse(why, "the function loops back to its start");
    return true;
}

bool processor_move_start(struct code *code, const uint8_t *function, size_t size, size_t room, char why[MESSAGE_BYTES])
{
    csh decoder;
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
        return refuse(why, "there is no memory");
    cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
    cs_insn *instruction = cs_malloc(decoder);
    bool moved = instruction ? move_start(code, decoder, instruction, function, size, room, why)
                             : refuse(why, "there is no memory");
    cs_free(instruction, instruction != NULL);
    cs_close(&decoder);
    return moved;
}
