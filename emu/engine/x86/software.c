#include "engine/x86/software.h"

#include <string.h>

#include "base/bits.h"
#include "engine/x86/routines.h"
#include "isa/x86_software/elements.h"
#include "isa/x86_software/form.h"

struct software {
    struct software_form form;
    struct x86_instruction insn;
    narrower_routine *narrower;
    const union x86_vector *sources[MAX_SOFTWARE_SOURCES];
    const union x86_vector *background; /* what lanes that are off become */
    union x86_vector immediates;
};

static const union x86_vector zeros;

static const union x86_vector *source_for(struct x86 *cpu, const struct software *software, unsigned index)
{
    struct software_operand source = software->form.sources[index];
    if (index >= software->form.computation.source_count)
        return &software->immediates;
    return source.place == IN_VECTOR ? &cpu->frame.vectors[source.number] : &cpu->fetched[index];
}

struct software *software_make(struct x86 *cpu, const struct instruction *instruction,
                               const struct x86_instruction *insn)
{
    struct software *software = *array_push(&cpu->owned) = NEW(struct software);
    struct software_form *form = &software->form;
    if (!software_form_make(instruction, insn, cpu->host_features, form))
        return NULL;
    software->insn = *insn;
    if (!form->function) {
        memcpy(host_reserve(&cpu->host), form->narrower.code, form->narrower.code_size);
        software->narrower = (narrower_routine *)code_memory_keep(&cpu->host.code, form->narrower.code_size);
    }

    elements_fill(&software->immediates, form->computation.immediate, form->computation.size);
    for (unsigned i = 0; i < MAX_SOFTWARE_SOURCES; i++)
        software->sources[i] = source_for(cpu, software, i);
    form->computation.a = software->sources[0];
    form->computation.b = software->sources[1];
    form->computation.c = software->sources[2];
    software->background = insn->zeroing  ? &zeros
                           : form->blends ? software->sources[0]
                                          : &cpu->frame.vectors[form->destination.number];
    return software;
}

/* Copies the sources that are not vector registers to where `sources` points. */
static bool fetch(struct x86 *cpu, const struct instruction *instruction, const struct software *software)
{
    const struct software_form *form = &software->form;
    for (unsigned i = 0; i < form->computation.source_count; i++) {
        struct software_operand source = form->sources[i];
        union x86_vector *value = &cpu->fetched[i];
        if (source.place == IN_MEMORY) {
            memset(value, 0, XMM_SIZE); /* for the upper lanes of a scalar load */
            if (!x86_read_lanes(cpu, instruction, &software->insn, value))
                return false;
            if (form->broadcasts)
                elements_repeat(value, value, software->insn.memory_size);
        } else if (source.place != IN_VECTOR) {
            value->quadwords[0] =
                (source.place == IN_MASK ? cpu->frame.masks : cpu->frame.general)[source.number];
        }
    }
    return true;
}

/* A part that has an arithmetic fault returns at once, and the later ones still add their flags. */
ALWAYS_INLINE void run_narrower(struct x86 *cpu, const struct software *software,
                                const union x86_vector *const *sources, union x86_vector *result)
{
    const struct narrower *narrower = &software->form.narrower;
    const uint8_t *steps = narrower->steps;
    cpu->frame.on_fault = (const uint8_t *)software->narrower + narrower->code_size - 1;
    for (size_t part = 0; part < software->form.computation.length / XMM_SIZE; part++) {
        host_running_frame = &cpu->frame;
        software->narrower(result->bytes + part * narrower->result_step, sources[0]->bytes + part * steps[0],
                           sources[1]->bytes + part * steps[1], sources[2]->bytes + part * steps[2]);
    }
    host_running_frame = NULL;
}

/* Lanes that are off must raise nothing, so they work on ones. As an integer, a float's one converts exactly.
 */
static void run_narrower_floats(struct x86 *cpu, struct software *software, union x86_vector *result)
{
    static const uint64_t one_by_size[] = {[2] = 0x3c00, [4] = 0x3f800000, [8] = 0x3ff0000000000000};
    struct computation *computation = &software->form.computation;
    const union x86_vector *sources[MAX_SOFTWARE_SOURCES];
    union x86_vector ones, harmless[MAX_SOFTWARE_SOURCES];
    memcpy(sources, software->sources, sizeof sources);
    if (computation->active != low_bits(computation->lanes)) {
        elements_fill(&ones, one_by_size[computation->source_size], computation->source_size);
        for (unsigned i = 0; i < computation->source_count; i++) {
            harmless[i] = *sources[i];
            elements_merge(&harmless[i], &ones, computation->active, computation->source_size);
            sources[i] = &harmless[i];
        }
    }
    host_load_mxcsr(computation->mxcsr);
    run_narrower(cpu, software, sources, result);
    computation->mxcsr = host_take_mxcsr();
}

/* Raises its flags in the frame, and returns false if one of them traps. */
static bool compute_floats(struct x86 *cpu, struct software *software, union x86_vector *result)
{
    enum { BEFORE_COMPUTING = MXCSR_INVALID | MXCSR_DENORMAL | MXCSR_DIVIDE };
    struct software_form *form = &software->form;
    uint32_t mode = cpu->frame.legacy.mxcsr | (form->suppresses ? MXCSR_MASKS : 0),
             unmasked = mxcsr_unmasked(mode);
    if (unmasked) /* Otherwise old flags do no harm, and changing the host's is slow. */
        mode &= ~MXCSR_FLAGS;
    form->computation.mxcsr = form->rounds ? mxcsr_with_rounding(mode, form->rounding) : mode;
    if (form->function)
        form->function(result, &form->computation);
    else
        run_narrower_floats(cpu, software, result);

    /* If the operands of any lane trap, no lane gets as far as a result. */
    unsigned raised = form->suppresses ? 0 : form->computation.mxcsr & MXCSR_FLAGS;
    cpu->frame.legacy.mxcsr |= raised & unmasked & BEFORE_COMPUTING ? raised & BEFORE_COMPUTING : raised;
    return !(raised & unmasked) || x86_stop(cpu, STOP_FLOAT);
}

static void write_vector(struct x86 *cpu, const struct software *software, union x86_vector *result)
{
    const struct software_form *form = &software->form;
    const struct computation *computation = &form->computation;
    union x86_vector *destination = &cpu->frame.vectors[form->destination.number];
    size_t size = computation->size, length = computation->lanes * size;
    if (computation->active != low_bits(computation->lanes))
        elements_merge(result, software->background, computation->active, size);
    if (form->scalar) {
        elements_merge(result, software->sources[form->upper_source], 1, size);
        length = XMM_SIZE;
    }
    if (software->insn.sse) {
        memcpy(destination, result, XMM_SIZE);
        return;
    }
    *destination = *result;
    if (length < sizeof *destination)
        memset(destination->bytes + length, 0, sizeof *destination - length);
}

static bool write_result(struct x86 *cpu, const struct instruction *instruction,
                         const struct software *software, union x86_vector *result)
{
    const struct computation *computation = &software->form.computation;
    struct stub_frame *frame = &cpu->frame;
    unsigned number = software->form.destination.number;
    switch (software->form.destination.place) {
    case IN_VECTOR:
        write_vector(cpu, software, result);
        break;
    case IN_MEMORY:
        return x86_write_lanes(cpu, instruction, &software->insn, result);
    case IN_GENERAL:
        frame->general[number] = element_get(result, computation->size, 0);
        break;
    case IN_MASK:
        frame->masks[number] = element_get(result, computation->size, 0);
        break;
    case IN_MASK_BY_SIGNS:
        frame->masks[number] = elements_signs(result, computation->size) & computation->active;
        break;
    case NOWHERE:
        break;
    }
    frame->flags = computation->flags;
    return true;
}

bool software_run(struct x86 *cpu, const struct instruction *instruction, struct software *software)
{
    const struct x86_instruction *insn = &software->insn;
    struct software_form *form = &software->form;
    union x86_vector *result = &cpu->computed;
    if (!fetch(cpu, instruction, software))
        return false;
    form->computation.flags = cpu->frame.flags;
    form->computation.active =
        low_bits(form->computation.lanes) & (insn->masking ? cpu->frame.masks[insn->mask] : UINT64_MAX);

    if (form->floats) {
        /* As in a stub, a bad address comes ahead of an exception. */
        if ((insn->stores && !x86_check_lanes(cpu, insn)) || !compute_floats(cpu, software, result))
            return false;
    } else if (form->function) {
        form->function(result, &form->computation);
    } else {
        run_narrower(cpu, software, software->sources, result);
    }
    return write_result(cpu, instruction, software, result);
}
