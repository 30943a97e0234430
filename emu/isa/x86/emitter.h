/* Writes the few forms of x86-64 machine code that stubs and compiled routines are made of. General registers
 * are 64 bits wide unless a function says otherwise. The caller sees that there is room. */
#pragma once

#include "isa/x86/instruction.h"

struct emitter {
    uint8_t *next;
};

/* A memory operand. */
struct place {
    uint8_t base, index, scale;
    int32_t displacement;
};

static inline struct place place_at(uint8_t base, size_t offset)
{
    return (struct place){.base = base, .index = X86_NO_REGISTER, .displacement = (int32_t)offset};
}

/* Operations between a register and a place or another register. The first operand is the register. */
enum emitted {
    EMIT_ADD = 0x03,
    EMIT_SUBTRACT = 0x2b,
    EMIT_COMPARE_WITH = 0x3b,
    EMIT_STORE = 0x89,
    EMIT_LOAD = 0x8b,
    EMIT_LEA = 0x8d,
};

/* Operations between a register and a constant: an opcode, and the digit that extends it. */
enum emitted_constant {
    EMIT_AND = 0x81 << 3 | 4,
    EMIT_SUBTRACT_CONSTANT = 0x81 << 3 | 5,
    EMIT_STORE_CONSTANT = 0xc7 << 3 | 0,
    EMIT_COMPARE = 0x81 << 3 | 7,
    EMIT_SHIFT_RIGHT = 0xc1 << 3 | 5,
    EMIT_TEST = 0xf7 << 3 | 0,
};

enum emitted_jump {
    JUMP_IF_ABOVE_OR_EQUAL = 0x83,
    JUMP_IF_ZERO = 0x84,
    JUMP_IF_NOT_ZERO = 0x85,
    JUMP_IF_ABOVE = 0x87,
    JUMP_IF_LESS_OR_EQUAL = 0x8e,
    JUMP_ALWAYS = 0xe9,
};

enum emitted_byte { EMIT_PUSH_FLAGS = 0x9c, EMIT_POP_FLAGS = 0x9d, EMIT_RETURN = 0xc3 };

void emit_bytes(struct emitter *out, const void *bytes, size_t size);
void emit_byte(struct emitter *out, uint8_t byte);
void emit_nops(struct emitter *out, size_t size);

/* A general register, or else a place. */
struct either {
    uint8_t reg; /* X86_NO_REGISTER for a place */
    struct place place;
};

/* Any instruction with a ModRM byte, on operands of `size` bytes. `opcode` may have 0x0f as its second lowest
 * byte. `reg` is a register, or the digit that extends the opcode. */
void emit_general(struct emitter *out, size_t size, unsigned opcode, uint8_t reg, struct either other);
void emit_lowest_bit(struct emitter *out, uint8_t to, uint8_t from); /* needs BMI1 */

void emit_memory(struct emitter *out, enum emitted operation, uint8_t reg, struct place place);
void emit_prefetch_to_write(struct emitter *out, struct place place);
void emit_copy(struct emitter *out, uint8_t to, uint8_t from, size_t size); /* of 2, 4 or 8 bytes */
void emit_copy_if(struct emitter *out, uint8_t condition, uint8_t to, uint8_t from);
void emit_constant(struct emitter *out, enum emitted_constant operation, uint8_t reg, int32_t constant);
void emit_constant_in_memory(struct emitter *out, enum emitted_constant operation, struct place place,
                             int32_t constant);
void emit_compare(struct emitter *out, uint8_t reg, uint8_t other);
void emit_load_constant(struct emitter *out, uint8_t reg, uint64_t constant);
void emit_store_byte(struct emitter *out, struct place place, uint8_t byte);
void emit_push(struct emitter *out, uint8_t reg);
void emit_pop(struct emitter *out, uint8_t reg);
void emit_jump_through(struct emitter *out, struct place place);
void emit_jump_to_register(struct emitter *out, uint8_t reg);
void emit_call_register(struct emitter *out, uint8_t reg);

/* Loads the address of code that is yet to come. It returns its own end, for emit_landing. */
uint8_t *emit_load_label(struct emitter *out, uint8_t reg);

/* A jump forward. It returns its own end, for emit_landing to aim it at what comes next by then. */
uint8_t *emit_jump(struct emitter *out, enum emitted_jump when);
void emit_landing(struct emitter *out, uint8_t *jump);

/* These load or store, as `direction` is EMIT_LOAD or EMIT_STORE. Their places have no index. A vector
 * of 16 bytes moves by SSE, one of 32 by AVX, and one of 64 by AVX-512. */
void emit_vector_move(struct emitter *out, enum emitted direction, uint8_t vector, size_t size,
                      struct place place);
void emit_mask_move(struct emitter *out, enum emitted direction, uint8_t mask, struct place place);
void emit_x87_move(struct emitter *out, enum emitted direction, struct place place); /* as fxsave's image */

void emit_clear_ymm0(struct emitter *out);

/* These put the vector and x87 units back as compiled code expects them. */
void emit_vzeroupper(struct emitter *out);
void emit_fninit(struct emitter *out);
