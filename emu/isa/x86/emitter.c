#include "isa/x86/emitter.h"

#include <string.h>

enum { REX = 0x40, REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
enum { OPERAND_SIZE_PREFIX = 0x66, ESCAPE = 0x0f, VEX = 0xc4, EVEX = 0x62 };
enum { NO_DISPLACEMENT = 0, SHORT_DISPLACEMENT = 1, LONG_DISPLACEMENT = 2, DIRECT = 3 }; /* ModRM's modes */

void emit_bytes(struct emitter *out, const void *bytes, size_t size)
{
    out->next = mempcpy(out->next, bytes, size);
}

void emit_byte(struct emitter *out, uint8_t byte)
{
    *out->next++ = byte;
}

void emit_nops(struct emitter *out, size_t size)
{
    static const char *const nops[] = {
        "",
        "\x90",
        "\x66\x90",
        "\x0f\x1f\x00",
        "\x0f\x1f\x40\x00",
        "\x0f\x1f\x44\x00\x00",
        "\x66\x0f\x1f\x44\x00\x00",
        "\x0f\x1f\x80\x00\x00\x00\x00",
        "\x0f\x1f\x84\x00\x00\x00\x00\x00",
    };
    while (size) {
        size_t length = MIN(size, COUNT_OF(nops) - 1);
        emit_bytes(out, nops[length], length);
        size -= length;
    }
}

/* ModRM and SIB bytes share this layout. */
static void emit_fields(struct emitter *out, unsigned high, unsigned middle, unsigned low)
{
    emit_byte(out, high << 6 | (middle & 7) << 3 | (low & 7));
}

static bool is_extended(uint8_t reg)
{
    return reg != X86_NO_REGISTER && reg & 8;
}

/* The fourth bits of the registers, as a REX prefix holds them. */
static uint8_t extensions(uint8_t reg, struct place place)
{
    return is_extended(reg) * REX_R | is_extended(place.index) * REX_X | is_extended(place.base) * REX_B;
}

static void emit_place(struct emitter *out, uint8_t reg, struct place place, bool allow_short)
{
    bool has_base = place.base != X86_NO_REGISTER, has_index = place.index != X86_NO_REGISTER;
    bool is_short = allow_short && has_base && place.displacement == (int8_t)place.displacement;
    bool is_bare = is_short && place.displacement == 0 && (place.base & 7) != RBP;
    unsigned mode = !has_base || is_bare ? NO_DISPLACEMENT
                    : is_short           ? SHORT_DISPLACEMENT
                                         : LONG_DISPLACEMENT;

    /* In these fields rsp's number means "a SIB byte follows" or "no index", and rbp's "no base". */
    if (has_base && !has_index && (place.base & 7) != RSP) {
        emit_fields(out, mode, reg, place.base);
    } else {
        emit_fields(out, mode, reg, RSP);
        emit_fields(out, has_index ? __builtin_ctz(place.scale) : 0, has_index ? place.index : RSP,
                    has_base ? place.base : RBP);
    }
    emit_bytes(out, &place.displacement, is_bare ? 0 : is_short ? 1 : 4);
}

static void emit_with_place(struct emitter *out, uint8_t rex, uint8_t opcode, uint8_t reg, struct place place)
{
    emit_byte(out, rex | extensions(reg, place));
    emit_byte(out, opcode);
    emit_place(out, reg, place, true);
}

static void emit_with_register(struct emitter *out, uint8_t rex, uint8_t opcode, uint8_t reg, uint8_t other)
{
    emit_byte(out, rex | extensions(reg, place_at(other, 0)));
    emit_byte(out, opcode);
    emit_fields(out, DIRECT, reg, other);
}

static void emit_with_register_in_opcode(struct emitter *out, uint8_t rex, uint8_t opcode, uint8_t reg)
{
    if (rex != REX || is_extended(reg))
        emit_byte(out, rex | is_extended(reg) * REX_B);
    emit_byte(out, opcode | (reg & 7));
}

void emit_general(struct emitter *out, size_t size, unsigned opcode, uint8_t reg, struct either other)
{
    bool is_place = other.reg == X86_NO_REGISTER;
    uint8_t rex = extensions(reg, is_place ? other.place : place_at(other.reg, 0)) | (size == 8) * REX_W;
    if (size == 2)
        emit_byte(out, OPERAND_SIZE_PREFIX);
    if (rex || size == 1)
        emit_byte(out, REX | rex);
    if (opcode >> 8)
        emit_byte(out, ESCAPE);
    emit_byte(out, opcode);
    if (is_place)
        emit_place(out, reg, other.place, true);
    else
        emit_fields(out, DIRECT, reg, other.reg);
}

void emit_lowest_bit(struct emitter *out, uint8_t to, uint8_t from)
{
    enum { MAP_0F38 = 2, WIDE = 0x80, BMI_GROUP = 0xf3, BLSI = 3 };
    uint8_t high_bits = (extensions(0, place_at(from, 0)) ^ (REX_R | REX_X | REX_B)) << 5;
    emit_bytes(out, (uint8_t[]){VEX, high_bits | MAP_0F38, WIDE | (to ^ 15) << 3, BMI_GROUP}, 4);
    emit_fields(out, DIRECT, BLSI, from);
}

void emit_memory(struct emitter *out, enum emitted operation, uint8_t reg, struct place place)
{
    emit_with_place(out, REX | REX_W, operation, reg, place);
}

void emit_prefetch_to_write(struct emitter *out, struct place place)
{
    enum { PREFETCH = 0x0d, TO_WRITE = 1 };
    emit_bytes(out, (uint8_t[]){REX | extensions(0, place), ESCAPE, PREFETCH}, 3);
    emit_place(out, TO_WRITE, place, true);
}

void emit_copy(struct emitter *out, uint8_t to, uint8_t from, size_t size)
{
    if (size == 2)
        emit_byte(out, OPERAND_SIZE_PREFIX);
    emit_with_register(out, size == 8 ? REX | REX_W : REX, EMIT_LOAD, to, from);
}

void emit_copy_if(struct emitter *out, uint8_t condition, uint8_t to, uint8_t from)
{
    enum { CMOV = 0x40 };
    emit_bytes(out, (uint8_t[]){REX | REX_W | extensions(to, place_at(from, 0)), ESCAPE, CMOV | condition},
               3);
    emit_fields(out, DIRECT, to, from);
}

/* Most operations have a form that takes one byte, and extends its sign. */
static bool has_short_form(enum emitted_constant operation, int32_t constant)
{
    return operation >> 3 == 0x81 && constant == (int8_t)constant;
}

static uint8_t opcode_for(enum emitted_constant operation, int32_t constant)
{
    return has_short_form(operation, constant) ? 0x83 : operation >> 3;
}

static void emit_operand(struct emitter *out, enum emitted_constant operation, int32_t constant)
{
    emit_bytes(out, &constant, operation == EMIT_SHIFT_RIGHT || has_short_form(operation, constant) ? 1 : 4);
}

void emit_constant(struct emitter *out, enum emitted_constant operation, uint8_t reg, int32_t constant)
{
    emit_with_register(out, REX | REX_W, opcode_for(operation, constant), operation & 7, reg);
    emit_operand(out, operation, constant);
}

void emit_constant_in_memory(struct emitter *out, enum emitted_constant operation, struct place place,
                             int32_t constant)
{
    emit_with_place(out, REX | REX_W, opcode_for(operation, constant), operation & 7, place);
    emit_operand(out, operation, constant);
}

void emit_compare(struct emitter *out, uint8_t reg, uint8_t other)
{
    emit_with_register(out, REX | REX_W, EMIT_COMPARE_WITH, reg, other);
}

void emit_load_constant(struct emitter *out, uint8_t reg, uint64_t constant)
{
    bool is_wide = constant > UINT32_MAX;
    emit_with_register_in_opcode(out, is_wide ? REX | REX_W : REX, 0xb8, reg);
    emit_bytes(out, &constant, is_wide ? 8 : 4);
}

void emit_store_byte(struct emitter *out, struct place place, uint8_t byte)
{
    emit_with_place(out, REX, 0xc6, 0, place);
    emit_byte(out, byte);
}

void emit_push(struct emitter *out, uint8_t reg)
{
    emit_with_register_in_opcode(out, REX, 0x50, reg);
}

void emit_pop(struct emitter *out, uint8_t reg)
{
    emit_with_register_in_opcode(out, REX, 0x58, reg);
}

uint8_t *emit_jump(struct emitter *out, enum emitted_jump when)
{
    if (when != JUMP_ALWAYS)
        emit_byte(out, ESCAPE);
    emit_bytes(out, (uint8_t[]){when, 0, 0, 0, 0}, 5);
    return out->next;
}

uint8_t *emit_load_label(struct emitter *out, uint8_t reg)
{
    emit_bytes(out, (uint8_t[]){REX | REX_W | is_extended(reg) * REX_R, EMIT_LEA}, 2);
    emit_fields(out, NO_DISPLACEMENT, reg, RBP); /* which here means "from the next instruction" */
    emit_bytes(out, &(int32_t){0}, 4);
    return out->next;
}

void emit_landing(struct emitter *out, uint8_t *jump)
{
    int32_t distance = (int32_t)(out->next - jump);
    memcpy(jump - sizeof distance, &distance, sizeof distance);
}

void emit_jump_through(struct emitter *out, struct place place)
{
    emit_with_place(out, REX, 0xff, 4, place);
}

void emit_jump_to_register(struct emitter *out, uint8_t reg)
{
    emit_with_register(out, REX, 0xff, 4, reg);
}

void emit_call_register(struct emitter *out, uint8_t reg)
{
    emit_with_register(out, REX, 0xff, 2, reg);
}

/* VEX and EVEX hold the registers' high bits inverted, beside the number of the opcode map 0f. */
static uint8_t inverted_extensions(uint8_t reg, struct place place)
{
    return (extensions(reg, place) ^ (REX_R | REX_X | REX_B)) << 5 | 1;
}

void emit_vector_move(struct emitter *out, enum emitted direction, uint8_t vector, size_t size,
                      struct place place)
{
    enum { MOVUPS_LOAD = 0x10, MOVUPS_STORE = 0x11, EVEX_BELOW_16 = 0x10 };
    uint8_t high_bits = inverted_extensions(vector, place);
    if (size == 16)
        emit_bytes(out, (uint8_t[]){REX | extensions(vector, place), ESCAPE}, 2);
    else if (size == 32)
        emit_bytes(out, (uint8_t[]){VEX, high_bits, 0x7c}, 3);
    else
        emit_bytes(out, (uint8_t[]){EVEX, high_bits | (vector < 16 ? EVEX_BELOW_16 : 0), 0x7c, 0x48}, 4);
    emit_byte(out, direction == EMIT_LOAD ? MOVUPS_LOAD : MOVUPS_STORE);
    emit_place(out, vector, place, false); /* EVEX would scale a short displacement. */
}

void emit_mask_move(struct emitter *out, enum emitted direction, uint8_t mask, struct place place)
{
    enum { KMOVQ_LOAD = 0x90, KMOVQ_STORE = 0x91 };
    emit_bytes(out, (uint8_t[]){VEX, inverted_extensions(mask, place), 0xf8}, 3);
    emit_byte(out, direction == EMIT_LOAD ? KMOVQ_LOAD : KMOVQ_STORE);
    emit_place(out, mask, place, true);
}

void emit_x87_move(struct emitter *out, enum emitted direction, struct place place)
{
    enum { FXSAVE = 0, FXRSTOR = 1 };
    emit_bytes(out, (uint8_t[]){REX | REX_W | extensions(0, place), ESCAPE, 0xae}, 3);
    emit_place(out, direction == EMIT_LOAD ? FXRSTOR : FXSAVE, place, true);
}

void emit_clear_ymm0(struct emitter *out)
{
    emit_bytes(out, "\xc5\xf8\x57\xc0", 4); /* vxorps xmm0, xmm0, xmm0 */
}

void emit_vzeroupper(struct emitter *out)
{
    emit_bytes(out, "\xc5\xf8\x77", 3);
}

void emit_fninit(struct emitter *out)
{
    emit_bytes(out, "\xdb\xe3", 2);
}
