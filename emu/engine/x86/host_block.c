#include "engine/x86/host_block.h"

#include <string.h>

#include "engine/x86/routines.h"
#include "engine/x86/software.h"
#include "engine/x86/xsave.h"

static x86_routine *const routines[METHOD_COUNT] = {
    [METHOD_GATHER] = x86_gather,
    [METHOD_SCATTER] = x86_scatter,
    [METHOD_STORE_BYTES] = x86_store_bytes,
    [METHOD_RECIPROCAL... METHOD_RECIPROCAL_ROOT] = x86_estimate,
    [METHOD_LOAD_MXCSR] = x86_load_mxcsr,
    [METHOD_STORE_MXCSR] = x86_store_mxcsr,
    [METHOD_FXSAVE] = x86_fxsave,
    [METHOD_FXRSTOR] = x86_fxrstor,
    [METHOD_XSAVE... METHOD_XSAVEC] = x86_xsave,
    [METHOD_XRSTOR] = x86_xrstor,
    [METHOD_MOVS... METHOD_SCAS] = x86_repeat,
    [METHOD_CPUID] = x86_ask_cpuid,
    [METHOD_XGETBV] = x86_xgetbv,
    [METHOD_RDTSC... METHOD_RDTSCP] = x86_read_time,
    [METHOD_RDPID] = x86_read_processor,
    [METHOD_RANDOM] = x86_read_random,
    [METHOD_READ_BASE] = x86_read_base,
    [METHOD_WRITE_BASE] = x86_write_base,
    [METHOD_POPF] = x86_pop_flags,
    [METHOD_SYSTEM_CALL] = x86_system_call,
    [METHOD_BREAKPOINT... METHOD_PRIVILEGED] = x86_raise,
};

static bool refuse_encoding(struct x86 *cpu, UNUSED const struct instruction *instruction,
                            UNUSED const struct x86_instruction *insn)
{
    cpu->stop = (struct stop){
        STOP_UNSUPPORTED, .message = "Cyclometer cannot encode this form of the instruction for the host"};
    return false;
}

/* The x87 unit needs attention after each stub that uses it. */
static bool can_chain(const struct host_source *whole, const struct piece *piece)
{
    bool can = whole->block && piece->count == whole->count;
    for (size_t i = 0; can && i < whole->count; i++)
        can = !whole->insns[i].x87 && whole->insns[i].method != METHOD_MASKED;
    return can;
}

static bool has_zmm(uint64_t features)
{
    return features & X86_BIT(X86_AVX512F);
}

/* Whether the guest's vectors are wider than any that a stub can hold. */
static bool outgrows_host(const struct x86 *cpu)
{
    return has_zmm(cpu->identity.modelled & ~cpu->host_features);
}

/* Compiles as many of the piece's instructions as can be encoded, and shortens it to those. */
static void compile_piece(struct x86 *cpu, const struct host_source *whole, struct piece *piece,
                          struct checkpoint *checkpoints)
{
    size_t end = (size_t)piece->first + piece->count;
    struct stub_source source = {
        .instructions = whole->instructions + piece->first,
        .insns = whole->insns + piece->first,
        .count = piece->count,
        .live_flags = x86_live_before_all(whole->insns + end, whole->count - end, whole->live_flags),
        .vector_size = has_zmm(cpu->identity.modelled & cpu->host_features) ? ZMM_SIZE : YMM_SIZE,
        .clears_upper = outgrows_host(cpu),
        .chained = can_chain(whole, piece) ? whole->block : NULL,
    };
    struct stub_layout layout;
    size_t encoded = stub_compile(&source, host_reserve(&cpu->host), &layout);
    if (encoded < piece->count) {
        piece->count = MAX(encoded, 1);
        if (encoded)
            compile_piece(cpu, whole, piece, checkpoints);
        else
            piece->routine = refuse_encoding;
        return;
    }

    /* A chain may come to any instruction. */
    piece->stub = (struct host_stub){code_memory_keep(&cpu->host.code, layout.size),
                                     .uses_mxcsr = source.chained != NULL};
    piece->masked = source.insns[0].method == METHOD_MASKED;
    for (size_t i = 0; i < piece->count; i++) {
        const struct x86_instruction *insn = &source.insns[i];
        checkpoints[piece->first + i] = (struct checkpoint){
            .operand = x86_memory_operand(insn),
            .pushes = x86_pushes_from_memory(insn),
            .resume = layout.resumes[i],
            .uses_mxcsr = insn->uses_mxcsr,
        };
        piece->word_count += source.instructions[i].access_count;
        piece->stub.uses_mxcsr |= insn->uses_mxcsr;
        piece->x87 |= insn->x87;
    }
}

static bool needs_insn(const struct piece *piece)
{
    return piece->routine || piece->masked;
}

/* One allocation holds it all, with what every execution needs at the front. */
static struct host_block *pack_host_block(const struct host_source *source, const struct piece *pieces,
                                          size_t piece_count, const struct checkpoint *checkpoints)
{
    size_t count = source->count, insn_count = 0;
    for (size_t i = 0; i < piece_count; i++)
        insn_count += needs_insn(&pieces[i]);
    struct host_block *host_block =
        allocate(1, sizeof *host_block + piece_count * sizeof *pieces + count * sizeof *checkpoints +
                        insn_count * sizeof *source->insns);
    host_block->count = count;
    host_block->piece_count = piece_count;
    host_block->is_chained = pieces->stub.entry && can_chain(source, pieces);
    host_block->block = source->block;
    host_block->instructions = source->instructions;

    void *room = mempcpy(host_block->pieces, pieces, piece_count * sizeof *pieces);
    host_block->checkpoints = room;
    room = mempcpy(room, checkpoints, count * sizeof *checkpoints);
    for (struct piece *piece = host_block->pieces; piece < host_block->pieces + piece_count; piece++) {
        if (needs_insn(piece)) {
            piece->insn = room;
            room = mempcpy(room, &source->insns[piece->first], sizeof *piece->insn);
        }
    }
    return host_block;
}

/* Makes the piece that starts at `piece->first`. `hosted` instructions from there on need no software. */
static void make_piece(struct x86 *cpu, const struct host_source *source, size_t hosted, struct piece *piece,
                       struct checkpoint *checkpoints)
{
    const struct x86_instruction *insn = &source->insns[piece->first];
    if (routines[insn->method]) {
        piece->routine = routines[insn->method];
    } else if (hosted) {
        piece->count = stub_extent(insn, hosted);
        compile_piece(cpu, source, piece, checkpoints);
    } else {
        piece->software = software_make(cpu, &source->instructions[piece->first], insn);
        piece->routine = piece->software ? NULL : refuse_encoding;
    }
}

struct host_block *host_block_make(struct x86 *cpu, const struct host_source *source)
{
    struct piece pieces[MAX_BLOCK_INSTRUCTIONS], *piece = pieces;
    struct checkpoint checkpoints[MAX_BLOCK_INSTRUCTIONS];
    for (size_t first = 0, end = 0; first < source->count; first += piece->count, piece++) {
        end = MAX(end, first);
        while (end < source->count && !software_is_needed(cpu, &source->insns[end]))
            end++;
        *piece = (struct piece){.first = first, .count = 1};
        checkpoints[first] = (struct checkpoint){0};
        make_piece(cpu, source, end - first, piece, checkpoints);
    }
    struct host_block *host_block = pack_host_block(source, pieces, piece - pieces, checkpoints);
    return *array_push(&cpu->owned) = host_block;
}

static bool prepare_to_resume(struct x86 *cpu, const struct host_block *host_block, const struct piece *piece,
                              bool faulted)
{
    struct stub_frame *frame = &cpu->frame;
    const struct checkpoint *checkpoint = &host_block->checkpoints[piece->first + frame->reached];
    if (faulted)
        return x86_stop(cpu, checkpoint->uses_mxcsr ? STOP_FLOAT : STOP_DIVIDE);
    if (checkpoint->pushes && !x86_read(cpu, x86_address_of(cpu, &checkpoint->operand.address),
                                        &frame->fetched, sizeof frame->fetched))
        return false;
    frame->pointer = x86_operand(cpu, checkpoint->pushes ? &X86_PUSH_OPERAND : &checkpoint->operand);
    frame->resume = piece->stub.entry + checkpoint->resume;
    return frame->pointer;
}

/* Does for the instructions that have completed what their stub would have done at its end. */
static void clear_upper_halves(struct x86 *cpu, const struct instruction *instructions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct x86_instruction *insn = x86_describe_cached(cpu, &instructions[i]);
        for (unsigned rest = insn->avx ? insn->written.vectors : 0; rest; rest &= rest - 1)
            memset(cpu->frame.vectors[__builtin_ctz(rest)].bytes + YMM_SIZE, 0, ZMM_SIZE - YMM_SIZE);
    }
}

bool host_block_help(struct x86 *cpu, const struct host_block *host_block, const struct piece *piece,
                     bool faulted)
{
    if (prepare_to_resume(cpu, host_block, piece, faulted))
        return true;
    if (outgrows_host(cpu))
        clear_upper_halves(cpu, host_block->instructions + piece->first, cpu->frame.reached);
    return false;
}

/* Returns how many of its instructions completed. */
static size_t execute_piece(struct x86 *cpu, const struct host_block *host_block, const struct piece *piece)
{
    struct stub_frame *frame = &cpu->frame;
    const struct instruction *instruction = &host_block->instructions[piece->first];
    if (piece->software)
        return software_run(cpu, instruction, piece->software);
    if (piece->routine)
        return piece->routine(cpu, instruction, piece->insn);
    frame->resume = piece->masked ? piece->stub.entry + host_block->checkpoints[piece->first].resume : NULL;
    if (piece->masked)
        return x86_run_masked(cpu, instruction, piece->insn, &piece->stub);

    bool faulted;
    do {
        faulted = !host_run(&cpu->host, &piece->stub, frame);
        if (piece->x87)
            xsave_forget_origin(frame);
        if (unlikely(cpu->bounced_size))
            x86_settle(cpu);
    } while (unlikely(frame->reached < piece->count) && host_block_help(cpu, host_block, piece, faulted));
    frame->words += piece->word_count;
    return frame->reached;
}

size_t host_block_execute(struct x86 *cpu, const struct host_block *host_block)
{
    for (const struct piece *piece = host_block->pieces; piece < host_block->pieces + host_block->piece_count;
         piece++) {
        size_t completed = execute_piece(cpu, host_block, piece);
        if (unlikely(completed < piece->count))
            return piece->first + completed;
    }
    return host_block->count;
}
