/* The registers: Unicorn's, and the copy that traps work on. */
#include <string.h>

#include "engine/aarch64/cpu.h"
#include "isa/aarch64/vector_image.h"

enum { FRAME_POINTER = 29, LINK_REGISTER = 30 };

#define REGISTERS_BETWEEN(first, end) (REGISTER_BIT(end) - REGISTER_BIT(first))
#define VECTORS REGISTERS_BETWEEN(AARCH64_V0, AARCH64_FLAGS)
#define UNICORNS_OWN REGISTERS_BETWEEN(AARCH64_X0, AARCH64_P0)

static int unicorn_name(int number)
{
    switch (number) {
    case FRAME_POINTER:
        return UC_ARM64_REG_X29;
    case LINK_REGISTER:
        return UC_ARM64_REG_X30;
    case REGISTER_PC:
        return UC_ARM64_REG_PC;
    case REGISTER_SP:
        return UC_ARM64_REG_SP;
    case REGISTER_FLAGS:
        return UC_ARM64_REG_NZCV;
    case REGISTER_THREAD_POINTER:
        return UC_ARM64_REG_TPIDR_EL0;
    case REGISTER_GS_BASE:
        return UC_ARM64_REG_TPIDR_EL1; /* which the guest cannot see, as it has nothing of the kind */
    default:
        assert(number >= 0 && number < FRAME_POINTER);
        return UC_ARM64_REG_X0 + number;
    }
}

uint64_t aarch64_get(void *state, int number)
{
    const struct aarch64 *cpu = state;
    uint64_t value = 0;
    uc_reg_read(cpu->unicorn, unicorn_name(number), &value);
    return value;
}

void aarch64_set(void *state, int number, uint64_t value)
{
    struct aarch64 *cpu = state;
    uc_reg_write(cpu->unicorn, unicorn_name(number), &value);
    cpu->stale |= UNICORNS_OWN & ~VECTORS;
}

/* From a record's number for anything but a vector. */
static int engine_number(unsigned number)
{
    return number == AARCH64_FLAGS ? REGISTER_FLAGS
           : number == AARCH64_SP  ? REGISTER_SP
                                   : (int)number - AARCH64_X0;
}

static unsigned first_of(register_set set)
{
    return (uint64_t)set ? __builtin_ctzll(set) : 64 + __builtin_ctzll(set >> 64);
}

void aarch64_note_writes(struct aarch64 *cpu, register_set in_this_block)
{
    cpu->stale |= cpu->running->written | in_this_block;
    cpu->running->written = 0;
}

void aarch64_fetch(struct aarch64 *cpu, register_set wanted)
{
    for (register_set rest = wanted & cpu->stale & UNICORNS_OWN; rest; rest &= rest - 1) {
        unsigned number = first_of(rest);
        if (REGISTER_BIT(number) & VECTORS) {
            union vector *vector = &cpu->registers.vectors[number - AARCH64_V0];
            *vector = (union vector){0};
            uc_reg_read(cpu->unicorn, UC_ARM64_REG_Q0 + (int)number - AARCH64_V0, vector);
        } else {
            cpu->registers.values[number] = aarch64_get(cpu, engine_number(number));
        }
    }
    cpu->stale &= ~wanted;
}

void aarch64_give_back(struct aarch64 *cpu, register_set changed)
{
    for (register_set rest = changed & UNICORNS_OWN; rest; rest &= rest - 1) {
        unsigned number = first_of(rest);
        if (REGISTER_BIT(number) & VECTORS)
            uc_reg_write(cpu->unicorn, UC_ARM64_REG_Q0 + (int)number - AARCH64_V0,
                         &cpu->registers.vectors[number - AARCH64_V0]);
        else
            uc_reg_write(cpu->unicorn, unicorn_name(engine_number(number)), &cpu->registers.values[number]);
    }
}

static unsigned scalable_length(const struct aarch64 *cpu)
{
    return cpu->identity.cpu.sve_bits / 8;
}

size_t aarch64_vector_size(const void *state)
{
    return vector_image_size(scalable_length(state));
}

void aarch64_save_vectors(void *state, void *image)
{
    struct aarch64 *cpu = state;
    struct vector_image saved;
    unsigned length = scalable_length(cpu);
    aarch64_note_writes(cpu, 0);
    aarch64_fetch(cpu, VECTORS);
    uc_reg_read(cpu->unicorn, UC_ARM64_REG_FPSR, &saved.neon.fpsr);
    uc_reg_read(cpu->unicorn, UC_ARM64_REG_FPCR, &saved.neon.fpcr);
    for (int i = 0; i < AARCH64_VECTOR_COUNT; i++) {
        memcpy(saved.neon.vectors[i], &cpu->registers.vectors[i], SEGMENT_BYTES);
        memcpy(saved.scalable + vector_image_offset(length, AARCH64_V0 + i), &cpu->registers.vectors[i],
               length);
    }
    for (int number = AARCH64_P0; number <= AARCH64_FFR; number++)
        memcpy(saved.scalable + vector_image_offset(length, number), &cpu->registers.values[number],
               length / 8);
    memcpy(image, &saved, vector_image_size(length));
}

bool aarch64_load_vectors(void *state, const void *image)
{
    struct aarch64 *cpu = state;
    struct vector_image loaded;
    unsigned length = scalable_length(cpu);
    if (image)
        memcpy(&loaded, image, vector_image_size(length));
    else
        memset(&loaded, 0, sizeof loaded);
    uc_reg_write(cpu->unicorn, UC_ARM64_REG_FPSR, &loaded.neon.fpsr);
    uc_reg_write(cpu->unicorn, UC_ARM64_REG_FPCR, &loaded.neon.fpcr);
    for (int i = 0; i < AARCH64_VECTOR_COUNT; i++) {
        memcpy(&cpu->registers.vectors[i], loaded.scalable + vector_image_offset(length, AARCH64_V0 + i),
               length);
        memcpy(&cpu->registers.vectors[i], loaded.neon.vectors[i], SEGMENT_BYTES);
    }
    for (int number = AARCH64_P0; number <= AARCH64_FFR; number++)
        memcpy(&cpu->registers.values[number], loaded.scalable + vector_image_offset(length, number),
               length / 8);
    aarch64_give_back(cpu, VECTORS);
    aarch64_note_writes(cpu, 0);
    cpu->stale &= ~VECTORS;
    return true;
}
