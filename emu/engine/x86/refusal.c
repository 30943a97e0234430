#include "engine/x86/refusal.h"

#include "isa/isa.h"

/* What can run on a host with these features, in hardware or in software. */
static uint64_t runnable_with(uint64_t features)
{
    return features | X86_HOST_FREE | (X86_SOFTWARE_NEEDS & ~features ? 0 : X86_IN_SOFTWARE);
}

static uint64_t lacked_by_host(const struct x86 *cpu, const struct x86_instruction *insn)
{
    return insn->features & ~runnable_with(cpu->host_features);
}

bool x86_can_run(const struct x86 *cpu, const struct x86_instruction *insn)
{
    return insn->method != METHOD_UNSUPPORTED && !(insn->features & ~cpu->identity.modelled) &&
           !lacked_by_host(cpu, insn);
}

static const char *first_name(uint64_t features)
{
    return x86_features[__builtin_ctzll(features)].name;
}

static void explain(struct x86 *cpu, const struct x86_instruction *insn, const char *text)
{
    const struct x86_identity *identity = &cpu->identity;
    uint64_t unmodelled = insn->features & ~identity->modelled, unhosted = lacked_by_host(cpu, insn);
    const char *common = x86_level_within(identity->modelled & runnable_with(cpu->host_features));

    if (insn->method == METHOD_UNSUPPORTED)
        error_set(&cpu->refusal,
                  "Cyclometer cannot run '%s' (instruction set %s). Build the program without it, as with "
                  "-march=%s",
                  text, insn->extension, common);
    else if (unmodelled)
        error_set(&cpu->refusal,
                  "'%s' needs %s, which the modelled CPU, %s, lacks. Choose a --cpu that has it, or build "
                  "with -march=%s",
                  text, first_name(unmodelled), identity->cpu.name, x86_level_within(identity->modelled));
    else if (!(insn->features & ~runnable_with(x86_host_features())))
        error_set(&cpu->refusal, "'%s' needs %s, which --host-isa %s leaves out. Run without that option",
                  text, first_name(unhosted), cpu->config.host_isa);
    else
        error_set(
            &cpu->refusal,
            "'%s' needs %s, which this machine's processor lacks. Use a machine that has it, or build with "
            "-march=%s and run with --isa %s",
            text, first_name(unhosted), common, common);
}

bool x86_refuse(struct x86 *cpu, const struct instruction *instruction, const struct x86_instruction *insn)
{
    struct decoder *decoder = decoder_open(ISA_X86_64);
    explain(cpu, insn, decoder_text_of(decoder, instruction, instruction->address).text);
    decoder_close(decoder);
    cpu->stop = (struct stop){STOP_UNSUPPORTED, instruction->address, .message = cpu->refusal.message};
    return false;
}
