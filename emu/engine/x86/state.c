#include <string.h>

#include "engine/x86/routines.h"
#include "engine/x86/xsave.h"

enum { FXSAVE_ALIGNMENT = 16, XSAVE_ALIGNMENT = 64 };

bool x86_load_mxcsr(struct x86 *cpu, const struct instruction *instruction,
                    const struct x86_instruction *insn)
{
    uint64_t address = x86_address_of(cpu, &insn->address);
    uint32_t mxcsr;
    if (!x86_read(cpu, address, &mxcsr, sizeof mxcsr))
        return false;
    if (!mxcsr_is_valid(mxcsr))
        return x86_stop(cpu, STOP_PROTECTION);
    cpu->frame.legacy.mxcsr = mxcsr;
    x86_trace_range(cpu, instruction, address, sizeof mxcsr);
    return true;
}

bool x86_store_mxcsr(struct x86 *cpu, const struct instruction *instruction,
                     const struct x86_instruction *insn)
{
    uint64_t address = x86_address_of(cpu, &insn->address);
    if (!x86_write(cpu, address, &cpu->frame.legacy.mxcsr, sizeof(uint32_t)))
        return false;
    x86_trace_range(cpu, instruction, address, sizeof(uint32_t));
    return true;
}

/* Checks an image in guest memory, and copies it. */
static bool fetch_image(struct x86 *cpu, uint64_t address, size_t alignment, int access, uint8_t *image,
                        size_t size)
{
    if (address % alignment)
        return x86_stop(cpu, STOP_PROTECTION);
    return x86_check(cpu, address, size, access) && x86_read(cpu, address, image, size);
}

bool x86_fxsave(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    uint64_t address = x86_address_of(cpu, &insn->address);
    uint8_t image[sizeof(struct x86_legacy_area)];
    if (!fetch_image(cpu, address, FXSAVE_ALIGNMENT, PROT_WRITE, image, sizeof image))
        return false;
    xsave_store_legacy(&cpu->frame, image);
    x86_trace_range(cpu, instruction, address, sizeof image);
    return x86_write(cpu, address, image, sizeof image);
}

bool x86_fxrstor(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    uint64_t address = x86_address_of(cpu, &insn->address);
    uint8_t image[sizeof(struct x86_legacy_area)];
    if (!fetch_image(cpu, address, FXSAVE_ALIGNMENT, PROT_READ, image, sizeof image))
        return false;
    x86_trace_range(cpu, instruction, address, sizeof image);
    return xsave_load_legacy(&cpu->frame, image) || x86_stop(cpu, STOP_PROTECTION);
}

static uint64_t wanted_components(const struct x86 *cpu)
{
    return cpu->frame.general[RAX] & cpu->identity.components;
}

bool x86_xsave(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    uint64_t address = x86_address_of(cpu, &insn->address);
    bool compact = insn->method == METHOD_XSAVEC;
    size_t size = xsave_size(wanted_components(cpu), compact);
    uint8_t image[XSAVE_LARGEST];
    if (!fetch_image(cpu, address, XSAVE_ALIGNMENT, PROT_WRITE, image, size))
        return false;
    xsave_store(&cpu->frame, image, wanted_components(cpu), compact);
    x86_trace_range(cpu, instruction, address, size);
    return x86_write(cpu, address, image, size);
}

bool x86_xrstor(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    uint64_t address = x86_address_of(cpu, &insn->address);
    uint8_t image[XSAVE_LARGEST];
    if (!fetch_image(cpu, address, XSAVE_ALIGNMENT, PROT_READ, image, XSAVE_HEADER_END))
        return false;
    size_t size = xsave_load_size(image, wanted_components(cpu), cpu->identity.components);
    if (!size)
        return x86_stop(cpu, STOP_PROTECTION);
    if (!x86_read(cpu, address, image, size))
        return false;
    x86_trace_range(cpu, instruction, address, size);
    return xsave_load(&cpu->frame, image, wanted_components(cpu)) || x86_stop(cpu, STOP_PROTECTION);
}
