/* What the engine needs of the host's kernel, and of Unicorn's code generator for the host. */
#include <unistd.h>

#include "engine/internal.h"
#include "isa/isa.h"

/* Unicorn calls a memory hook only from the slow path of an access, so its code for x86-64 always takes that
 * path. Before 2.1.2, its code for AArch64 takes it only when the access misses Unicorn's own TLB. */
enum { UNICORN_2_1_0 = 0x020100, UNICORN_2_1_2 = 0x020102 };

static bool is_on_arm_before(unsigned version)
{
    return HOST_ISA == ISA_AARCH64 && uc_version(NULL, NULL) >> 8 < version;
}

bool host_has_early_arm_generator(void)
{
    return is_on_arm_before(UNICORN_2_1_2);
}

bool host_check(struct error *error)
{
    /* The program's files are mapped by the host, at multiples of the program's page size. */
    if (getpagesize() != GUEST_PAGE)
        return error_set(
            error,
            "this machine's kernel has %d KiB pages, and running a program needs 4 KiB ones. Use "
            "a kernel or a virtual machine that has those",
            getpagesize() >> 10);
    if (is_on_arm_before(UNICORN_2_1_0))
        return error_set(error,
                         "on an AArch64 machine, Unicorn 2.0 does not report most of a program's loads. "
                         "Install Unicorn 2.1 or later");
    return true;
}

#ifdef uc_ctl_tlb_mode /* from 2.1 on */

/* A load from a device always takes the slow path, as does a store to ROM. So for loads alone, Unicorn's TLB
 * is told that the whole space lies in a device at this address, which shows the same memory. */
#define MIRROR (UINT64_C(0x5a) << 48)

/* A stray load from the device's own addresses is moved past it, so that it still faults. */
static uint64_t mirrored(uint64_t address)
{
    return address + (address < SPACE_END ? MIRROR : address - MIRROR < SPACE_END ? SPACE_END : 0);
}

/* Each entry serves one kind of access. */
static bool fill_tlb(UNUSED uc_engine *unicorn, uint64_t page, uc_mem_type type, uc_tlb_entry *entry,
                     void *context)
{
    if (type == UC_MEM_READ)
        *entry = (uc_tlb_entry){mirrored(engine_untagged(context, page)), UC_PROT_READ};
    else
        *entry = (uc_tlb_entry){page, type == UC_MEM_WRITE ? UC_PROT_WRITE : UC_PROT_EXEC};
    return true;
}

static void after_mirrored_read(uc_engine *unicorn, uc_mem_type type, uint64_t address, int size,
                                int64_t value, void *context)
{
    const struct engine *engine = context;
    engine->after_read(unicorn, type, address - MIRROR, size, value, context);
}

static void mirror_reads(struct engine *engine, uc_cb_hookmem_t after_read)
{
    engine->after_read = after_read;
    uc_err failure =
        uc_mmio_map(engine->unicorn, MIRROR, SPACE_END, accesses_read_device, engine, NULL, NULL);
    if (failure)
        fatal("Unicorn cannot map the program's memory: %s", uc_strerror(failure));
    engine_add_hook(engine, UC_HOOK_TLB_FILL, fill_tlb);
    engine_add_hook(engine, UC_HOOK_MEM_READ_AFTER, after_mirrored_read);
}
#else
static void mirror_reads(UNUSED struct engine *engine, UNUSED uc_cb_hookmem_t after_read)
{
    fatal("this Cyclometer was built for Unicorn 2.0. Build it again for the one that is installed");
}
#endif

void host_hook_reads(struct engine *engine, uc_cb_hookmem_t after_read)
{
    if (host_has_early_arm_generator())
        mirror_reads(engine, after_read);
    else
        engine_add_hook(engine, UC_HOOK_MEM_READ_AFTER, after_read);
}
