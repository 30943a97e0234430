/* Machine code into instruction records and into text, for every instruction set. */
#pragma once

#include "isa/instruction.h"

/* The instruction set of the machine that we run on. */
#if defined __x86_64__
#define HOST_ISA ISA_X86_64
#elif defined __AARCH64EL__
#define HOST_ISA ISA_AARCH64
#else
#error "Cyclometer runs on x86-64 and AArch64 machines"
#endif

/* Many of an x86 program's instructions are run by the host itself. */
static inline bool isa_runs_on_host(enum isa isa)
{
    return isa != ISA_X86_64 || isa == HOST_ISA;
}

extern const char *const isa_names[ISA_COUNT];

static inline const char *isa_name(enum isa isa)
{
    return isa_names[isa];
}

struct arithmetic {
    unsigned vector_bytes;     /* 0 unless it works on several lanes */
    unsigned float_operations; /* A fused multiply-add is two in each lane. */
    unsigned elements; /* that an access with spans moves when all lanes are on, or 0 if that is unknown */
};

/* What the rest of the program needs to know of an instruction set. */
struct isa_descriptor {
    uint16_t elf_machine;
    const char *default_model;
    uint8_t stack_pointer;  /* as instructions number it */
    uint8_t frame_pointer;  /* if locals lie below it */
    uint8_t register_stack; /* its top, if it has one */
    uint8_t call_push;      /* bytes by which a call moves it */
    bool jumps_by_call;     /* Compilers reach far places within a function by a call that never returns. */
    const char *assembler;  /* the GNU one's command on this host */
    const char *directives; /* that make it take our listings' syntax, and every instruction */
    const char *branches;   /* a regular expression for the mnemonics that take an address in the code */
    struct arithmetic (*arithmetic)(const struct instruction *instruction, unsigned sve_bits);
    const char *(*register_name)(uint8_t number);
    int (*dwarf_register)(uint8_t number); /* of a general one; otherwise -1 */
};

const struct isa_descriptor *isa_describe(enum isa isa);

/* ISA_COUNT if we have none for that ELF machine. */
enum isa isa_of_elf_machine(uint16_t machine);

/* Owns the forms of the instructions that it decodes. It serves one thread at a time. */
struct decoder;

struct decoder *decoder_open(enum isa isa);
void decoder_close(struct decoder *decoder);

/* Decodes the instruction at the start of `code`. False if there is none, or it is cut off. */
bool decoder_decode(struct decoder *decoder, const uint8_t *code, size_t size, uint64_t address,
                    struct instruction *instruction);

struct instruction_text {
    char text[160];
};

/* The instruction at the start of `code` as a listing shows it, or "(bad)". */
struct instruction_text decoder_text(struct decoder *decoder, const uint8_t *code, size_t size,
                                     uint64_t address);

/* The same for one that has been decoded, as if it were at `address`. */
struct instruction_text decoder_text_of(struct decoder *decoder, const struct instruction *instruction,
                                        uint64_t address);
